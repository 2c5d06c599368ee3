"""The page on which staff finish a class, and its server."""
