"""Run a test's calls on student code, and hold the objects that they make."""
