"""Examples' inputs: the kinds of field, and finding, decoding and embedding pictures."""
