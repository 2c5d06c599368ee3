"""All that leaves the output folder. It is all drawn from `Grade`s."""
