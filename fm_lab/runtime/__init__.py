"""Resources that all sessions of one server share: the job queue, the memory quota and caches."""
