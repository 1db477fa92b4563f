"""Table -> SparseRows: infer each column's kind and format from the training data, and encode rows."""

from fm_lab.tables.encoding.encoder import EncodedRows, Encoding

__all__ = ["EncodedRows", "Encoding"]
