"""Read a platform's download, and find the hand-ins in it."""
