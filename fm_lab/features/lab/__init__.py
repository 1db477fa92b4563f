"""The code lab: the student implements an FM in NumPy, which runs in the browser."""
