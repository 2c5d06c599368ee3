"""Note what each line of the student's functions makes, while calls are repeated."""
