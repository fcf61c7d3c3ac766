"""The HTTP side: starting, guarding, and the routes that the browser components use."""
