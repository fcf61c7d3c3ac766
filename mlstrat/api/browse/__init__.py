"""Finding examples: by filter, by slice and by likeness."""
