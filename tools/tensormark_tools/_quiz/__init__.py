"""Write questions about each student's own code, and find their answers by running it."""
