"""Fit and calibrate the rankers. The model cards give the recipes."""
