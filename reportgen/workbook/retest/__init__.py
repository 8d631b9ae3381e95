"""The test of actual values against expectation, re-performed by formulas."""
