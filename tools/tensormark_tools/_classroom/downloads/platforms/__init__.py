"""What each platform calls the files in its download."""
