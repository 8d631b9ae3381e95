"""The checks of the assumptions, one to a module."""
