"""The code lab's checks. They import only NumPy and the standard library, and run on Python 3.11 or later.

The browser and the notebook get these modules concatenated into one, so top-level names must be unique
across the package. The server only generates inputs and marks outputs.
"""
