"""A message for the strip above the status line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False
