"""Existing suites import student code, so the scorer has them run in a worker."""
