"""Fill in one column of a gradebook from Canvas, Moodle, Blackboard or Brightspace."""
