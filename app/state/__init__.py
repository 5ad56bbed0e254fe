"""The window's state. Controls call its methods, and views listen to its signals."""
