"""Finding the table among the cells, and its cases among its rows."""
