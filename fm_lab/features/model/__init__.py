"""The model page: the terms of one prediction, one-hot encoding and parameter counts."""
