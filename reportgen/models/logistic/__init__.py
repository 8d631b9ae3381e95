"""The finished results of a logistic regression."""
