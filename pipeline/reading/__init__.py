"""From a stored file to the words on each of its pages."""
