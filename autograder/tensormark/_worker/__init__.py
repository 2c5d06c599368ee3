"""The untrusted side: imports a submission, runs calls and returns values."""
