"""Models, their weights and their training recipes. Arrays or text in, predictions out."""
