"""Run a built `autograder.zip` the way Gradescope would, without Docker."""
