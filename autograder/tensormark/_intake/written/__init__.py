"""Find written answers and their figures."""
