"""Find submissions whose code is alike. docs/reference/similarity.md describes the method."""
