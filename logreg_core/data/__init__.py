"""File → Table → Problem: reading, column roles, split, scaling and terms."""
