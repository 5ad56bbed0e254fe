"""The settings that a lesson brings do not carry over to other data."""

from dataclasses import replace
from typing import NamedTuple

from logreg_core.messages import InputError
from logreg_core.settings import Settings


class Loan(NamedTuple):
    lent: Settings
    before: Settings

    def repaid(self, now: Settings) -> Settings:
        """The user's earlier settings, with whatever they have changed since."""
        since = {name: getattr(now, name) for name in now.differences(self.lent)}
        try:
            return replace(self.before, **since)
        except InputError:  # as for Newton's method, now, with the L1 penalty from before
            return self.before
