"""What the window shows. Controls call its methods, and views listen to its signals."""
