"""What a platform's gradebook says: which column is ours, and who was late."""
