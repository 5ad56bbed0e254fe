"""Training in a worker thread, at a pace that a person can watch."""
