"""Digits as they are drawn with a mouse: a few ways to write each, and random distortions."""

import numpy as np
from scipy.interpolate import make_interp_spline

# Strokes are separated by ";". A stroke is a smooth curve through its points, with a corner at
# each "|". A point is two figures, x and y, on a grid that is 6 wide and 9 high.
WAYS = {
    0: ["30 11 04 18 39 58 64 51 30", "40 12 05 18 39 57 63 51 31"],
    1: ["30 39", "40 29", "12 30|30 39"],
    2: ["02 11 30 52 44 09|09 69", "11 30 52 35 08|08 29 69"],
    3: ["01 30 52 24|24 55 67 39 08", "11 30 52 34|34 56 48 29 08"],
    4: ["10 05|05 65;50 59", "40 06|06 66;40 49", "10 04 25 64;50 49"],
    5: ["60 10|10 04|04 33 66 48 29 08", "10 14|14 44 66 39 08;10 60"],
    6: ["50 21 05 18 39 67 45 16", "40 13 07 39 67 45 07"],
    7: ["00 60|60 29", "00 60|60 29;15 65", "01 00|00 60|60 44 39"],
    8: ["51 30 12 34 57 39 07 34 51", "30 12 34 52 30;34 07 39 67 34"],
    9: ["51 30 02 24 52|51 55 59", "61 30 02 34 62|61 65 48 19", "51 20 02 24 51|51 39"],
}


def strokes_of(way):
    """A list of (points, 2), within the unit square."""

    def curve(text):
        points = np.array([[int(each) for each in point] for point in text.split()])
        steps = np.arange(len(points))
        spline = make_interp_spline(steps, points, k=min(2, len(points) - 1))
        return spline(np.linspace(0, steps[-1], 10 * len(points)))

    strokes = (np.vstack([curve(each) for each in stroke.split("|")]) for stroke in way.split(";"))
    return [(each + np.array([2.5, 1])) / 11 for each in strokes]


def scribbled(digit, random):
    """One way to write a digit, with a random size, place, width, slant and tremor."""
    size, stretch, slant = random.uniform((0.25, 0.75, -0.2), (0.9, 1.25, 0.1))
    shape = size * np.array([[stretch, 0], [slant, 1]])
    place = 0.5 + (1 - size) * random.uniform(-0.45, 0.45, 2)
    waves, phases = random.normal(0, 5, (2, 2)), random.uniform(0, 7, 2)
    strokes = strokes_of(random.choice(WAYS[digit]))
    bent = (each + 0.03 * np.sin(each @ waves + phases) for each in strokes)
    return [((each - 0.5) @ shape + place + random.normal(0, 0.003, each.shape)) for each in bent]
