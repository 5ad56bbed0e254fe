"""The classes' colours on a light ground, after Okabe and Ito. They survive colour blindness."""

CLASS_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7b00")
REST_COLOUR = "#7b8594"
