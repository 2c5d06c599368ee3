"""The trusted supervisor of student code: it starts workers, meters them and reads replies."""
