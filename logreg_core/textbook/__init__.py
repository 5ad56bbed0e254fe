"""Softmax and the optimizers in plain NumPy. Exported scripts are made of this code."""
