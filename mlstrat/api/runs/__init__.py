"""Getting predictions into a project, and looking after its runs."""
