"""What builds on `gradient_descent.py`, in plain NumPy. Exported scripts are made of this code."""
