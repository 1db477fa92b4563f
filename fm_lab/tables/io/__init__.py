"""Bytes to a `Table`: text encodings, delimited text, workbooks, libSVM-style lines and table layout."""
