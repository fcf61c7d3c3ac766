"""A small, real photo OCR pipeline: find the text, cut it into characters, and name each one."""

from pathlib import Path

MEASURED = Path(__file__).parent / "measured"
"""What `mlstrat ocr --into` wrote for seed 0. The demo shows it, so that it opens without training first."""

OCR_CEILING = "photo OCR"
