"""Turn an assignment into its starter and its two zips."""
