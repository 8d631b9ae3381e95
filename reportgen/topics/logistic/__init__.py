"""The tables, figures and sentences of a logistic regression."""
