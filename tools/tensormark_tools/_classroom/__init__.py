"""Grade a whole class: from a platform's download to a gradebook and a report."""
