"""The page on which staff mark answers by hand, and its server."""
