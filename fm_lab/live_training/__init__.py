"""Training runs that are recorded on the server and played through a scene, for /training and /data."""
