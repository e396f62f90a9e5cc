"""Background work: the Job row, a worker's claim on it, recovery and health."""
