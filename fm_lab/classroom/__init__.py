"""Class mode: the rules for polls and assignments, and their SQLite store. See docs/classroom.md."""
