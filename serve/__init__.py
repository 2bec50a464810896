"""Reserved for the HTTP service. It holds nothing yet."""
