"""Stage one of reading: any file or Python object, into a `Table` of cells."""
