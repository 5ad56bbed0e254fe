"""A lesson or a run as one web page, made of pictures and text from an offscreen window."""
