from pathlib import Path

import pytest

from logreg_core import InputError, load
from tests.examples import cells_of

ROWS = "1.5,short,0\n2.5,brief,1\n"


def test_a_long_cell_of_many_lines_is_read():
    cells = cells_of(load(Path(__file__).parents[2] / "traps" / "long-cell.csv"))
    assert list(cells) == ["x", "body", "y"]
    assert cells["body"][3].split() == ["word"] * 26300
    assert len(cells["x"]) == 30


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_cell_may_be_longer_than_the_text_that_the_separator_is_chosen_from(read, gap):
    text = gap.join(["two words"] * 150_000)
    cells = cells_of(read(f'x,body,y\n0.5,"{text}",1\n{ROWS * 3}'))
    assert cells["body"][0].split() == text.split()
    assert cells["x"] == [0.5, *[1.5, 2.5] * 3]


@pytest.mark.parametrize(
    ("repeats", "ending"), [(10_000, "closed"), (500_000, "closed within 10,000,000 characters")]
)
def test_an_unclosed_quote_in_a_large_file_is_reported_with_its_line(read, repeats, ending):
    with pytest.raises(InputError, match=rf"Line 4 opens a quote .* not {ending}\.$"):
        read(f'x,body,y\n{ROWS}3.5,"open,1\n{ROWS * repeats}')


def test_a_cell_beyond_the_limit_is_refused(read):
    with pytest.raises(InputError, match="Line 4 has a cell of more than 10,000,000 characters"):
        read(f"x,body,y\n{ROWS}3.5,{'a' * 10_000_001},1\n")
