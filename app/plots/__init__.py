"""Views that draw the state."""
