"""Logistic regression by maximum likelihood."""
