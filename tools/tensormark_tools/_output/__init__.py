"""Write the pages and tables that staff and students open."""
