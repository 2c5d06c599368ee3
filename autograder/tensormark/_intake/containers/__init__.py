"""List the files in a folder, a zip or a tar archive."""
