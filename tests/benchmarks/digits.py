"""The Digits view's frames each second in training, and the share of drawings it recognises."""

import numpy as np

from logreg_core.data import pixel_grid
from logreg_core.plotting import ImageProblem
from logreg_lab.state.worker import UNLIMITED
from logreg_lab.views.digits import DigitsView
from tests.benchmarks.window import open_window, run_for, settle
from tests.handwriting import scribbled

SECONDS, DRAWINGS = 3, 500


def main():
    with open_window() as window:
        session, steps = window.session, set()
        session.opener.open("digits")
        settle(session)
        session.set(epsilon=0, max_steps=10**9)
        settle(session)
        weights = window.findChild(DigitsView).weights
        paint = weights.paint_over
        weights.paint_over = lambda painter: (paint(painter), steps.add(session.frame.tick))
        session.trainer.set_speed(UNLIMITED)
        session.trainer.play(True)
        run_for(1)
        steps.clear()
        run_for(SECONDS)
        print(f"Frames each second: {len(steps) / SECONDS:.0f}")
        theta, images = (
            session.snapshot.theta,
            ImageProblem(session.problem, pixel_grid(session.table)),
        )
    digits, random = np.arange(DRAWINGS) % 10, np.random.default_rng(1)
    x = np.array([images.terms_of(images.image_of(scribbled(each, random))) for each in digits])
    print(f"Scripted drawings recognised: {np.mean((x @ theta.T).argmax(axis=1) == digits):.0%}")


if __name__ == "__main__":
    main()
