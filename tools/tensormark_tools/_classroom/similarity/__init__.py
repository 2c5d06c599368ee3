"""Find submissions whose code is alike. docs/similarity.md describes the method."""
