"""The page on which staff mark answers by hand, and its server."""

from tensormark_tools._marking.serving import serve_marking

__all__ = ["serve_marking"]
