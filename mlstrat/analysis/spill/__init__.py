"""Spill analysis: the trade-off between cost and accuracy in a cascade of classifiers."""
