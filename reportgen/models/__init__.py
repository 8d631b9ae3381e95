"""Finished results: every figure that a report shows is computed here, or in `stats` for it."""
