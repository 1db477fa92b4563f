"""Live polls and "Follow the teacher", on every page in class mode."""
