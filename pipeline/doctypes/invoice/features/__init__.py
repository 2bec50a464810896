"""What each ranker knows of a candidate, as a list of strings. One module for each ranker, and some that they share.

The weights are keyed by these strings. To change one, or a bound that goes into one, means to train again.
A feature that begins with "w " names a word of the text.
"""
