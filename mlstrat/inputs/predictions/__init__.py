"""Stage two of reading: what a table's columns mean, and the examples that they describe."""
