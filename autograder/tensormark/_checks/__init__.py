"""What a test works with: the `student` proxy and the `expect` checks."""
