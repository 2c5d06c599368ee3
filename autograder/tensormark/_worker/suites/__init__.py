"""Run an existing suite beside the student's code."""
