"""One `Exercise` subclass per module. Teachers write their constructor calls, so the fields are public."""
