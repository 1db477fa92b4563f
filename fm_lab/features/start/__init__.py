"""The start page: three models predict the hidden cells of a synthetic table of ratings."""
