"""Read an instructor's course: its configuration, reference solutions and variants."""
