"""Write pages, tables, and the JSON that is kept beside them."""
