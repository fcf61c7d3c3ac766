"""The demo project and the worked examples behind it."""
