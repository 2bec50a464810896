"""What reviewers do: take a record from the queue, correct it, decide on it, and take that back."""
