"""Compare, describe and summarise plain values."""
