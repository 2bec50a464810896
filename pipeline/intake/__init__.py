"""Find the input files, tell their formats, and unpack or convert them, within limits."""
