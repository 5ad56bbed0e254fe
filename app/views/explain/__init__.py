"""The views of the Explain workspace."""
