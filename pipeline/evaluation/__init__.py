"""Score records against labels."""
