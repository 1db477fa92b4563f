"""The editable row and model that the model, rewrite and gradients pages share, and their tile diagrams."""
