"""How fast a watched run may go. Iris trains in milliseconds, which is too fast to see."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Speed:
    key: str  # in saved files and lessons
    label: str
    steps_per_second: float
    growth: float = 0.0  # more steps a second for each step already taken

    def rate(self, step: int) -> float:
        return self.steps_per_second + self.growth * step


def _steady(rate: int) -> Speed:
    return Speed(str(rate), f"{rate:,}/s", rate)


# The first steps, where the boundary moves most, take a few seconds. Each tenfold after that
# takes 2.3 more, so 100,000 steps take about ten.
AUTO = Speed("auto", "Auto", 4, growth=1.0)
UNLIMITED = Speed("unlimited", "Unlimited", math.inf)
SPEEDS = (*map(_steady, (1, 3, 10, 100)), AUTO, *map(_steady, (1000, 10_000, 100_000)), UNLIMITED)
