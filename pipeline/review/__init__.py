"""A person's corrections: what they may send, where it stands on the page, and the record that it makes."""
