"""Run → predictions, metrics, words, and the geometry that plots draw."""
