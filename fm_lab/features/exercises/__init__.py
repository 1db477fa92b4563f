"""Automatically graded exercises. catalog.py declares them, and kinds/ implements each kind."""
