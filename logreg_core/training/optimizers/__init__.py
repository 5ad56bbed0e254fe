"""Ways to propose the next weights θ'. Each writes into `proposed`, and leaves θ as it is."""
