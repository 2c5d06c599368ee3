"""What a student runs in an unpacked release: `python check.py`, pytest, and notebook cells."""
