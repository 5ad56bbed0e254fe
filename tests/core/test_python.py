"""The Python interface on arrays and data frames, and what a `Fit` offers a notebook."""

import os
import pickle
import subprocess
import sys
from dataclasses import fields
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm

from logreg_core import (
    FitOptions,
    InputError,
    Settings,
    fit,
    load,
    penalty_path,
    reopen,
    save,
    summary,
)
from logreg_core.api import TaskOptions

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
Y = (X @ [2, -1] + RANDOM.logistic(size=120) > 0).astype(int)
PEER = sm.Logit(Y, sm.add_constant(X)).fit(disp=0)
PEER_LABELS = (PEER.predict() > 0.5).astype(int)
NAMED = {"a": X[:, 0], "b": X[:, 1]}
LIBRARIES = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


def run_python(code):
    command = [sys.executable, "-c", code]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        (X, Y),
        (X, Y[:, None]),
        (X.tolist(), Y.tolist()),
        ((X, Y),),
        ((X.tolist(), Y.tolist()),),
        (NAMED, Y),
        (pd.DataFrame(X), pd.Series(Y)),
        (pd.DataFrame(NAMED), pd.DataFrame({"sick": Y})),
        (pl.DataFrame(NAMED), pl.Series("sick", Y)),
    ],
)
def test_features_and_labels_may_be_given_apart(arguments):
    assert summary(*arguments).models[0].coefficients == pytest.approx(PEER.params)
    assert fit(*arguments, test_share=0).predict(X).tolist() == PEER_LABELS.tolist()
    for path in (
        penalty_path(*arguments, "l2", [0]),
        penalty_path(*arguments, penalty="l2", lambdas=[0]),
    ):
        assert path.costs[0] == pytest.approx(-PEER.llf / len(Y))


PLAIN_LABELS = [(3, 7), (-1, 1), (False, True), (0.5, 1.0), ("0", "1")]


@pytest.mark.parametrize(
    "labels", [*PLAIN_LABELS, (" no", " yes"), ("a", 2), (b"no", b"yes"), ("10 mg", "20 mg")]
)
def test_predictions_have_the_type_of_the_labels(labels):
    y, expected = [labels[n] for n in Y], [labels[n] for n in PEER_LABELS]
    data = [(X, y), {**NAMED, "y": y}, pd.DataFrame({**NAMED, "y": y})]
    data.append(pd.DataFrame({**NAMED, "y": pd.Categorical(y, labels)}))
    if type(labels[0]) is type(labels[1]):
        data += [(X, np.array(y)), load(pl.DataFrame({**NAMED, "y": y}))]
    for each in data:
        assert list(map(repr, summary(each).predict(X).tolist())) == list(map(repr, expected))


@pytest.mark.parametrize("labels", PLAIN_LABELS)
def test_a_saved_model_keeps_the_type_of_the_labels(labels, tmp_path):
    y, expected = [labels[n] for n in Y], [labels[n] for n in PEER_LABELS]
    for data in ((X, y), pd.DataFrame({**NAMED, "y": pd.Categorical(y, labels)})):
        save(summary(data), tmp_path / "a.logreg", force=True)
        predicted = reopen(tmp_path / "a.logreg").predict(X).tolist()
        assert list(map(repr, predicted)) == list(map(repr, expected))


@pytest.mark.parametrize("gap", ["?", "NA", "n/a"])
def test_the_labels_beside_a_frame_are_read_like_its_columns(gap):
    y = [gap] * 30 + [("no", "yes")[n] for n in Y[30:]]
    result = summary(pd.DataFrame(NAMED), y)
    peer = sm.Logit(Y[30:], sm.add_constant(X[30:])).fit(disp=0)
    assert result.classes == ("no", "yes")
    assert result.models[0].coefficients == pytest.approx(peer.params)


def test_bytes_are_read_as_text():
    texts = pd.DataFrame({**NAMED, "g": ["é", "z", "z", "?"] * 30, "y": np.array(["no", "yes"])[Y]})
    encoded = texts.assign(g=texts["g"].str.encode("utf-8"), y=texts["y"].str.encode("utf-8"))
    result, expected = (summary(each, missing="fill") for each in (encoded, texts))
    assert (result.terms, result.classes) == (expected.terms, ("no", "yes"))
    assert expected.probabilities(encoded) == pytest.approx(result.probabilities(texts))


def test_durations_are_numbers_of_days():
    days = (24 * X[:, 0]).round() / 24
    peer = sm.Logit(Y, sm.add_constant(days)).fit(disp=0)
    spans = [timedelta(days=each) for each in days]
    for data in ({"stay": spans}, pd.DataFrame({"stay": spans}), pl.DataFrame({"stay": spans})):
        result = summary(data, Y)
        assert result.models[0].coefficients == pytest.approx(peer.params)
        assert result.probabilities({"stay": spans})[:, 1] == pytest.approx(peer.predict())


def test_rows_may_be_given_one_at_a_time_or_as_dicts():
    frame = pd.DataFrame(NAMED)
    result = summary(frame, Y)
    expected = result.probabilities(X)
    assert result.probabilities(frame.to_dict("records")) == pytest.approx(expected)
    for row in (frame.iloc[5], frame.iloc[5].to_dict()):
        assert result.probabilities(row) == pytest.approx(expected[[5]])


def test_whole_labels_with_gaps_stay_whole_and_made_up_classes_are_text():
    y = [None, *Y[1:].tolist()]
    for each in (y, pd.array(y, "Int64"), pl.Series(y)):
        assert summary(X, each).predict(X).dtype.kind == "i"
    assert summary(X, np.arange(120) % 3, positive=2).labels.tolist() == ["not 2", "2"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X, Y[1:]), {}, "120 rows, but y has 119"),
        ((X[:, 0], Y), {}, "For one feature"),
        ((pd.Series(X[:, 0]), Y), {}, "For one feature"),
        ((X, X), {}, "flat list"),
        ((X, Y), {"target": 1}, "no target"),
        ((X, Y), {"max_step": 1}, "Did you mean max_steps"),
        ((X, Y), {"kinds": ["a"]}, "takes a dict"),
        (("iris", Y), {}, "name the class with target"),
        ((pd.DataFrame(NAMED), "a"), {}, "target='a'"),
        ((pd.DataFrame({**NAMED, "z": Y}), pd.Series(Y, name="z")), {}, "Drop it from X"),
        ((pd.DataFrame(X, columns=["a", "a"]), Y), {}, "Rename"),
        ((pd.DataFrame(NAMED), pd.Series(Y)[::-1]), {}, "same index in different orders"),
        ((pl.LazyFrame(NAMED), Y), {}, "collect"),
        ((pd.DataFrame(),), {}, "at least 1"),
        ((None,), {}, "Give a path"),
    ],
)
def test_unusable_input_names_the_way_out(arguments, options, message):
    with pytest.raises(InputError, match=message):
        fit(*arguments, **options)


def test_the_typed_options_cover_every_setting_and_task_option():
    declared = {each.name for each in (*fields(Settings), *fields(TaskOptions))}
    assert declared <= FitOptions.__optional_keys__


@LIBRARIES
def test_a_frame_is_read_like_its_file(library, tmp_path):
    rows = [
        f"{n}-AB,{Y[n]},{' ' if n == 5 else f'${X[n, 0] + 9:.3f}'},2024-01-{1 + n % 28:02},"
        f"{999 if n < 3 else 20 + n % 17},{('low', 'High', 'high', '?')[n % 4]}"
        for n in range(120)
    ]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(["customerID,churn,charge,joined,age,risk", *rows]))
    frame = library.read_csv(path)
    from_file, from_frame = (summary(each, missing="fill") for each in (path, frame))
    assert from_frame.terms == from_file.terms == ("intercept", "charge", "age", "risk = High")
    assert from_frame.models[0].coefficients == pytest.approx(from_file.models[0].coefficients)
    assert from_frame.checks == from_file.checks != ()
    assert 'Took "churn" for the class' in from_frame.notes[0]
    assert (from_frame.predict(frame) == Y).mean() == pytest.approx(from_file.train_accuracy)
    with pytest.raises(InputError, match="needs numbers"):
        from_frame.predict({"charge": ["much"], "age": [30], "risk": ["low"]})


@LIBRARIES
@pytest.mark.skipif("LOGREG_SAMPLES" not in os.environ, reason="LOGREG_SAMPLES is not set")
@pytest.mark.parametrize(
    "name",
    [
        "real/telco_churn",
        "real/titanic_train",
        "real/penguins",
        "real/breast_cancer_kaggle",
        "outcomes/datasets_UCBAdmissions",
        "outcomes/MASS_biopsy",
    ],
)
def test_frames_of_public_files_give_the_files_models(library, name):
    path = Path(os.environ["LOGREG_SAMPLES"], f"{name}.csv")
    frame = library.read_csv(path, **({"infer_schema_length": None} if library is pl else {}))
    from_file, from_frame = (summary(each, l2=1) for each in (path, frame))
    assert from_frame.terms == from_file.terms
    assert from_frame.models[0].coefficients == pytest.approx(from_file.models[0].coefficients)


def test_declared_categories_keep_their_order():
    order, classes = ["unused", "z", "a", "m"], ["yes", "no"]
    group, y = [order[1 + n % 3] for n in range(120)], [classes[n] for n in Y]
    for frame in (
        pd.DataFrame({"g": pd.Categorical(group, order), "y": pd.Categorical(y, classes)}),
        pl.DataFrame({"g": group, "y": y}, {"g": pl.Enum(order), "y": pl.Enum(classes)}),
    ):
        result = summary(frame)
        assert (result.terms, result.classes) == (("intercept", "g = a", "g = m"), ("yes", "no"))
        assert '"no" is compared with "yes"' in " ".join(result.notes)
        share = Y[::3].mean()
        assert result.models[0].coefficients[0] == pytest.approx(np.log(share / (1 - share)))


@LIBRARIES
def test_kinds_and_roles_apply_to_a_frame(library):
    frame = library.DataFrame({"id": np.arange(120), **NAMED, "code": np.arange(120) % 3, "z": Y})
    options = {"kinds": {"code": "category"}, "roles": {"id": "feature", "b": "ignored"}}
    terms = "intercept", "id", "a", "code = 1", "code = 2"
    assert summary(frame, **options).terms == summary(load(frame), **options).terms == terms
    assert summary(frame).terms == ("intercept", "a", "b", "code")
    assert "id" in summary({name: frame[name] for name in frame.columns}).terms


@pytest.mark.parametrize("exact", [False, True])
def test_a_fit_is_short_to_print_and_survives_pickling_and_saving(exact, tmp_path):
    result = fit(pd.DataFrame(NAMED), Y == 1, add=["a^2"], where="b < 2", exact=exact)
    assert len(repr(result)) < 120
    assert result.models[0].verdict
    copy = pickle.loads(pickle.dumps(result))
    assert copy.predict(X).tolist() == result.predict(X).tolist()
    assert (repr(copy), copy.cross_validated) == (repr(result), result.cross_validated)
    save(copy, tmp_path / "a.logreg")
    saved = reopen(tmp_path / "a.logreg")
    assert repr(saved) == repr(result)
    assert saved.probabilities(X) == pytest.approx(result.probabilities(X))


@LIBRARIES
def test_the_coefficient_table_is_a_frame(library):
    table = summary(NAMED, Y).coefficient_table(library.__name__)
    assert isinstance(table, library.DataFrame)
    assert list(table["term"]) == ["intercept", "a", "b"]
    assert list(table["p"]) == pytest.approx(PEER.pvalues, rel=1e-4)


@pytest.mark.parametrize(
    "options", [{}, {"exact": True}, {"exact": True, "test_share": 0, "multiclass": "softmax"}]
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_notebook_gets_plots_and_tables_with_the_users_text_escaped(options, n_classes):
    labels = [f"<script>{n % n_classes}" for n in range(120)]
    frame = pd.DataFrame({"<img src=x>": X[:, 0], "g": ["<i>", "<u>"] * 30 + ["<u>", "<i>"] * 30})
    frame["<b>"], frame["<iframe>"] = 1, labels
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(html := fit(frame, target="<iframe>", **options)._repr_html_())
    assert {"svg", "table"} <= tags
    assert tags.isdisjoint({"script", "img", "i", "u", "b", "iframe"})
    assert "&lt;img src=x&gt;" in html


def test_neither_pandas_nor_scikit_learn_is_needed():
    printed = run_python("""
import sys
sys.modules["pandas"] = sys.modules["sklearn"] = None
from logreg_core import *
import logreg_core
print(summary([[1], [2], [3], [4]], [0, 1, 0, 1]).coefficient_table().height)
try:
    logreg_core.LogRegClassifier
except ImportError as error:
    print(error)
""")
    assert printed.startswith("2\nLogRegClassifier needs scikit-learn")


def test_files_can_be_read_after_the_thread_that_read_the_first_has_ended(tmp_path):
    pl.DataFrame({**NAMED, "y": Y}).write_csv(path := tmp_path / "table.csv")
    printed = run_python(f"""
import threading, logreg_core
def read():
    print(logreg_core.load({str(path)!r}).n_rows)
for _ in range(3):
    thread = threading.Thread(target=read)
    thread.start()
    thread.join()
read()
""")
    assert printed.split() == ["120"] * 4
