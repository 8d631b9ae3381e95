"""From a file's bytes, or a DataFrame, to cells."""
