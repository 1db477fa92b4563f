"""The application on top of `fm_core`: the pages, the file pipeline, the estimators and the command."""
