"""Find a student's work in whatever was handed in, and stage it as clean modules."""
