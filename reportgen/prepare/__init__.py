"""Computing columns, keeping rows and sorting them, between reading and design."""
