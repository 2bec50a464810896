"""The HTTP API. A handler that blocks is a plain function, so that FastAPI runs it in a thread."""
