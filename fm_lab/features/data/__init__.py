"""The data page: from a table to an explained prediction. Only `actions` and `views` use session state."""
