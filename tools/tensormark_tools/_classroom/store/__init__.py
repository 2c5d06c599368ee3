"""The output folder: what is kept in it, and in which formats."""
