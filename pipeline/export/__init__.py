"""Records and pages on their way out: as files, or posted to a webhook."""
