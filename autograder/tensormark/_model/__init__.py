"""Plain data alone: assignments, keys, jobs, outcomes, reports and policies."""
