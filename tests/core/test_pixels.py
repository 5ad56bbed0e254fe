"""Tables of images: how they are recognised and read, and how a drawing is made to match them."""

import numpy as np
import pytest
from scipy.ndimage import center_of_mass, zoom
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from logreg_core import fit, load
from logreg_core.api import reopen, save
from logreg_core.data import pixel_grid, table_checks
from logreg_core.plotting import ImageProblem
from tests.handwriting import scribbled

DIGITS = load_digits()
SMALL, LABELS = DIGITS.images, DIGITS.target
# Like MNIST: 20 × 20, from 0 to 255, inside a constant border.
LARGE = np.pad(
    zoom(SMALL[:300], (1, 2.5, 2.5), order=1) * 255 / 16, ((0, 0), (4, 4), (4, 4))
).round()


def numbered(pattern, *ranges):
    return [
        pattern.format(*each)
        for each in np.stack(np.meshgrid(*ranges, indexing="ij"), -1).reshape(-1, len(ranges))
    ]


def written(path, images, names=None, label_first=True, labels=LABELS):
    parts = [labels[: len(images), None], images.reshape(len(images), -1)]
    header = ",".join(["digit", *names] if label_first else [*names, "digit"]) if names else ""
    rows = np.hstack(parts if label_first else parts[::-1])
    np.savetxt(path / "t.csv", rows, "%g", ",", header=header, comments="")
    return load(path / "t.csv")


def images_of(table):
    return pixel_grid(table).images(table, np.arange(table.n_rows))


def test_the_built_in_table_is_scikit_learns():
    table = load("digits")
    np.testing.assert_array_equal(images_of(table) * 16, SMALL)
    np.testing.assert_array_equal(table.columns[table.target].values, LABELS)


@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize(
    ("images", "names"),
    [
        (LARGE, numbered("pixel{}", range(784))),
        (LARGE, numbered("pixel{}", range(1, 785))),
        (LARGE, numbered("{}x{}", range(1, 29), range(1, 29))),
        (LARGE, None),
        (LARGE[:, :, 4:24], numbered("pixel{}", range(560))),
        (SMALL, numbered("pixel_{}_{}", range(8), range(8))),
        (SMALL, numbered("V{}", range(1, 65))),
        (SMALL, None),
    ],
)
def test_usual_files_of_images_open_with_their_class_and_no_findings(
    tmp_path, images, names, label_first
):
    table = written(tmp_path, images, names, label_first)
    np.testing.assert_allclose(images_of(table), images / images.max())
    assert table.target == (0 if label_first else images[0].size)
    assert len(table.usable_features(table.target)) == images[0].size
    assert table_checks(table) == ()


@pytest.mark.parametrize("stored", [SMALL / 8 - 1, 16 - SMALL, SMALL.transpose(0, 2, 1)])
def test_other_ranges_dark_ink_and_images_stored_by_column_give_the_same_images(tmp_path, stored):
    np.testing.assert_allclose(images_of(written(tmp_path, stored)), SMALL / 16)


@pytest.mark.parametrize("label_first", [True, False])
def test_a_pixel_that_separates_two_classes_is_neither_the_class_nor_a_leak(tmp_path, label_first):
    table = written(tmp_path, SMALL[LABELS < 2], None, label_first, LABELS[LABELS < 2])
    assert (table.target, table_checks(table)) == (0 if label_first else 64, ())


def test_99_in_a_faint_pixel_is_not_a_missing_value(tmp_path):
    images = LARGE.copy()
    images[:5, 0, 9] = 99, 99, 1, 2, 3
    np.testing.assert_allclose(images_of(written(tmp_path, images)), images / 255)


def test_a_file_without_its_constant_pixels_has_a_blank_border(tmp_path):
    varies = np.flatnonzero(np.ptp(LARGE, axis=0))
    table = written(tmp_path, LARGE.reshape(300, -1)[:, varies], numbered("pixel{}", varies + 1))
    np.testing.assert_allclose(images_of(table), LARGE / 255)


def test_other_wide_tables_are_not_images(tmp_path):
    random = np.random.default_rng(0)
    noise = random.normal(size=(300, 8, 8))
    spectra = noise.reshape(300, 64).cumsum(axis=1)
    repeated_survey = (3 + random.normal(size=(300, 1, 8)) + noise / 2).round().clip(1, 5)
    for values in (noise, spectra, repeated_survey, noise > 1):
        assert pixel_grid(written(tmp_path, values)) is None
    assert pixel_grid(load("breast-cancer")) is None


def test_the_image_is_whole_whichever_pixels_are_features():
    table = load("digits")
    assert pixel_grid(table, [3, 20]).columns.shape == (8, 8)
    assert pixel_grid(table, [table.target]) is None


def test_images_train_for_fewer_steps_by_default_and_survive_saving(tmp_path):
    result = fit(written(tmp_path, SMALL[:200]))
    assert (result.snapshot.step, result.notes) == (1000, ())
    assert fit("digits", max_steps=3).snapshot.step == 3
    save(result, tmp_path / "t.logreg")
    np.testing.assert_allclose(
        images_of(reopen(tmp_path / "t.logreg").problem.table), SMALL[:200] / 16
    )


@pytest.mark.parametrize("stored", [SMALL, 1 - SMALL / 8, np.pad(SMALL, ((0, 0), (3, 1), (1, 3)))])
def test_digits_drawn_at_any_size_and_place_are_usually_recognised(tmp_path, stored):
    table = written(tmp_path, stored)
    result = fit(table, multiclass="softmax", l2=10, max_steps=100)
    images, random = ImageProblem(result.problem, pixel_grid(table)), np.random.default_rng(0)
    digits = np.arange(60) % 10
    drawn = [images.image_of(scribbled(digit, random)) for digit in digits]
    scores = np.array([images.terms_of(each) for each in drawn]) @ result.snapshot.theta.T
    assert np.mean(scores.argmax(axis=1) == digits) > 0.8
    peer = SVC().fit(images_of(table).reshape(len(stored), -1), LABELS[: len(stored)])
    assert peer.score(np.reshape(drawn, (60, -1)), digits) > 0.8


@pytest.mark.parametrize("stroke", [[[0.5, 0.5]], [[0, 0.1], [1, 0.1]], [[0.9, 0], [0.9, 0.01]]])
def test_a_dot_or_a_straight_line_gives_a_centred_image(stroke):
    problem = fit("digits", max_steps=0).problem
    image = ImageProblem(problem, pixel_grid(problem.table)).image_of([np.array(stroke)])
    assert center_of_mass(image) == pytest.approx((3.5, 3.5), abs=0.3)
