"""What is the same wherever pytest runs: in the scorer, in a worker, or on a student's machine."""
