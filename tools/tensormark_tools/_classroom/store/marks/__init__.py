"""What was marked by hand: the changes that markers made, and the points that they come to."""
