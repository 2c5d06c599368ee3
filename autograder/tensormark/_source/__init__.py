"""Read Python source without running it: its definitions, its imports and its names."""
