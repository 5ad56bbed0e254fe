"""Seeded random tables in random dialects, and random damage to them."""

import csv
import io
import random
from dataclasses import replace

import pytest

from logreg_core import InputError, Settings
from logreg_core.data.target import class_candidates
from logreg_core.project.setup import default_setup
from logreg_lab.state.prepared import prepare
from tests.examples import cells_of

WORDS = ["red", "dark blue", "a, b", "x;y", 'say "hi"', "é", "<=50K", "R&D", "p|q", "None", "Ω"]


def random_file(seed):
    """The bytes of a file, and the columns that it holds."""
    probability = random.Random(seed)
    separator, decimal = probability.choice(",;\t|"), probability.choice(".,")
    rows, columns, written = probability.randint(12, 60), {}, []
    for n in range(probability.randint(2, 6)):
        kind = "decimal" if n == 0 else probability.choice(["decimal", "whole", "grouped", "word"])
        if kind == "word":
            levels = probability.sample(WORDS, 3)
            values = texts = [levels[row % 3] for row in probability.sample(range(rows), rows)]
        else:
            digits = 0 if kind == "whole" else probability.choice([1, 2, 4])
            values = [
                round(probability.gauss(0, 10 ** probability.randint(0, 6)), digits)
                for _ in range(rows)
            ]
            texts = [f"{value:{',' * (kind == 'grouped')}.{digits}f}" for value in values]
            if decimal == ",":
                texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
        if n > 1 and probability.random() < 0.4:
            gap, values = probability.randrange(rows), list(values)
            values[gap], texts[gap] = None, probability.choice(["", "NA", "?", "#N/A"])
        columns[f"column {n + 1}"] = values
        written.append(texts)

    text = io.StringIO()
    quoting = probability.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_end = probability.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    trailing = [""] * probability.choice([0, 0, 1])
    if probability.random() < 0.7:
        writer.writerows([["Field notes"], []] * probability.randint(0, 1))
        columns = {
            f"{probability.choice(WORDS)} {n}": values for n, values in enumerate(columns.values())
        }
        writer.writerow([*columns, *trailing])
    writer.writerows([*row, *trailing] for row in zip(*written, strict=True))
    writer.writerows([[]] * probability.randint(0, 2))
    return text.getvalue().encode(probability.choice(["utf-8", "utf-8-sig", "utf-16"])), columns


def damaged(data, seed):
    probability, data = random.Random(seed), bytearray(data)
    for _ in range(probability.choice([1, 2, 5, 40])):
        at = probability.randrange(len(data) + 1)
        junk = [
            b'"',
            b",",
            b";",
            b"\n",
            b"\r",
            b"\t",
            b" ",
            b"",
            b"1e999",
            b"-",
            probability.randbytes(1),
        ]
        data[at : at + probability.choice([0, 1, 1, 30])] = probability.choice(junk)
    return bytes(data[: probability.choice([None, None, None, 15, 60])])


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_dialect_reads_back_the_same(read, seed):
    data, columns = random_file(seed)
    assert cells_of(read(data)) == columns


def test_a_damaged_file_gives_a_table_or_a_one_line_message(read):
    messages, scenes = [], []
    for seed in range(400):
        try:
            table = read(damaged(random_file(seed)[0], seed))
            likeliest = next(iter(class_candidates(table)), None)
            scenes.append(prepare(default_setup(replace(table, target=likeliest), Settings())))
        except InputError as error:
            messages.append(str(error))
    assert len(scenes) > 40
    assert len(messages) > 40
    assert [text for text in messages if "\n" in text or not text.endswith(".")] == []
