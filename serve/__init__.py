"""The service: the models on Ray Serve, the HTTP API, and the review page."""
