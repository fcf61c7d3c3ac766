"""The logs of evaluation tools, one module a tool. Each turns its tool's layout into a record for each output."""
