"""Ceiling and spill analyses, as a project keeps them."""
