"""Widgets that change the state."""
