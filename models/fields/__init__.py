"""The rankers that choose among candidates for a field, and their calibration."""
