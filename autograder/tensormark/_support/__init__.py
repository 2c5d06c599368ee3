"""Plumbing that needs only the standard library: text, files, digests, pipes and /proc."""
