"""Scoring, comparing and diagnosing models, and making data for the next one."""
