"""The teacher's page, /teacher: assignments and their gradebook."""
