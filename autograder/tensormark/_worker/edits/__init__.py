"""Small edits to code: the audit breaks right code with them, and grading mends wrong code."""
