"""Turn results, marks, adjustments and lateness into a grade, or its holds."""
