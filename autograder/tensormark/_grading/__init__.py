"""Grade a submission: run the tests on it, score the outcomes, and name known mistakes."""
