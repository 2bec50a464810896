"""The fast tier's work on pixels, for a whole batch of pages, on a torch device. `host.py` does it in OpenCV."""
