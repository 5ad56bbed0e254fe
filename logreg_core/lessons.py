"""Lessons: data files that name a table, a task and settings. Their results are computed live."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from logreg_core.settings import Settings


@dataclass(frozen=True)
class Lesson:
    title: str
    caption: str
    data: str
    task: Mapping[str, Any]  # the arguments of `task_from_names`
    settings: Settings


def built_in_lessons() -> list[Lesson]:
    lessons = []
    for file in sorted((files("logreg_assets") / "lessons").iterdir(), key=lambda each: each.name):
        fields = tomllib.loads(file.read_text(encoding="utf-8"))
        lessons.append(Lesson(settings=Settings(**fields.pop("settings")), **fields))
    return lessons
