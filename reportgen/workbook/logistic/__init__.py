"""The sheets that re-perform a logistic model, and calculate from it."""
