"""The capabilities behind `Project`, one a module. Only these join the store with the analysis."""
