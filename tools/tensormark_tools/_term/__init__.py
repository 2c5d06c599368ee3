"""A whole term: every assignment's grades, added up for each student of the roster."""
