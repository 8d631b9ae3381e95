"""SPSS syntax files."""
