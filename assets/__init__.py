"""Built-in data, lessons and icons, read through `importlib.resources`."""
