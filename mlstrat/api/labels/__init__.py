"""Correcting labels: proposals, the audit, and what wrong labels cost."""
