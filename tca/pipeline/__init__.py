"""Loading and analysing: the only code that joins readers, metrics and the store."""
