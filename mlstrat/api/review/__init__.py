"""Reviewing errors: the queue, categories, tags and notes, the spreadsheet, and the tally."""
