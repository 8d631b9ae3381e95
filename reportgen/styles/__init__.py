"""Which topics each reader gets, and in what order."""
