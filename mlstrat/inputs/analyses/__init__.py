"""The tables of ceiling analyses, spill analyses and learning curves."""
