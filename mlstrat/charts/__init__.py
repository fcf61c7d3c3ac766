"""Altair charts of results, shared by the pages and the report. Colours read on light and dark alike."""

ACCENT = "#6168e8"
SECOND = "#e08a1e"
MUTED = "#8a90a5"
BAD = "#e5484d"
INK = "currentColor"
