"""Decide which person a hand-in, a gradebook's row or a name stands for."""
