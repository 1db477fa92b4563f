"""Colors, and the figure helpers that several features use."""
