"""A student's page of an assignment, /assignment?id=…."""
