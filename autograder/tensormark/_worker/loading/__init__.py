"""Import a submission, however broken it is."""
