"""`tensormark import`: make an assignment from one that is written for nbgrader or Otter."""
