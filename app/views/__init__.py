"""The views and panels. Each shows the session's state."""
