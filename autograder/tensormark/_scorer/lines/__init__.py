"""The trusted half of finding the faulty line. `_worker/edits` makes the edits."""
