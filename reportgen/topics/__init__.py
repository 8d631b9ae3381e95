"""One subject to a module, with its tables, figures and sentences. Nothing is computed here."""
