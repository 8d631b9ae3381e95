"""Typed columns, as reading gives them and as every later step sees them."""
