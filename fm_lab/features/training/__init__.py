"""The /training page: an FM trains live on a selected data set."""
