"""Examples' inputs: the kinds of field, finding and decoding pictures, and embedding pictures and texts."""
