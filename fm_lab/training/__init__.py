"""The training loop, early stopping, hyperparameter search and default configurations."""
