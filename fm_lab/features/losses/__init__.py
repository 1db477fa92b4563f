"""The losses page: the squared and logistic losses, their numerical stability and L2 regularization."""
