"""Views that show the state as text and tables."""
