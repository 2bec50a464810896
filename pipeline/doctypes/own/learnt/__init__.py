"""A reader that `pagemill learn` made from a user's labels. It knows no kind of document beforehand.

`proposals` finds what could be a value, on a sheet from `wrapping`. `surroundings` and `features` describe each
proposal to a ranker, `choosing` decides, `reader` calibrates, and `folder` keeps it all as files.
The names of the features are part of a folder's format: see `reader.FORMAT`.
"""
