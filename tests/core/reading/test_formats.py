"""Archives, Parquet, ARFF, SPSS, Stata and Orange files, written by other libraries."""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import tarfile
import tracemalloc
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import scipy.io
import statsmodels.formula.api as smf
from PIL import Image

from logreg_core import fit, load, reopen
from logreg_core.cli.main import main
from logreg_core.data.readers import archive
from logreg_core.errors import InputError

rng = np.random.default_rng(0)
SITES, OUTCOMES = ["west", "far east", "Zürich"], ["well", "ill"]
CODES = pd.DataFrame(
    {
        "age": rng.integers(20, 70, 120).astype(float),
        "dose": rng.uniform(1, 9, 120).round(1),
        "site": rng.integers(1, 4, 120),
        "outcome": rng.integers(0, 2, 120),
    }
)
CODES.loc[[3, 7], "age"] = np.nan
LABELS = {"site": dict(enumerate(SITES, 1)), "outcome": dict(enumerate(OUTCOMES))}
FRAME = CODES.assign(**{name: CODES[name].map(labels) for name, labels in LABELS.items()})
CSV = FRAME.to_csv(index=False).encode()
PEER = smf.logit("outcome ~ age + dose + C(site)", CODES).fit(disp=0)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return packed.getvalue()


def write_sav(path, **options):
    coded, missing = CODES.fillna({"age": 77}), {"age": [77]}
    pyreadstat.write_sav(
        coded, path, variable_value_labels=LABELS, missing_ranges=missing, **options
    )


def write_dta(path, version=118):
    coded = CODES.astype({"dose": "float32"})
    coded.to_stata(path, write_index=False, value_labels=LABELS, version=version)


def write_arff(path):
    rows = FRAME.to_csv(index=False, header=False, na_rep="?").replace("far east", "'far east'")
    header = (
        "% It's made up\n@RELATION trial\n\n@ATTRIBUTE age REAL\n@attribute 'dose' numeric % mg\n"
        "@attribute site {west, 'far east', Zürich}\n@attribute outcome {well,ill}\n@data\n"
    )
    path.write_bytes((header + rows).encode())


def write_orange(path):
    header = (
        "age\tdose\tsite\toutcome\nc\tcontinuous\twest far\\ east Zürich\twell ill\n\t\t\tclass\n"
    )
    rows = FRAME.to_csv(sep="\t", index=False, header=False, na_rep="?", lineterminator="\n")
    path.write_bytes((header + rows).encode())


def write_enums(path):
    kinds = {"site": pl.Enum(SITES), "outcome": pl.Enum(OUTCOMES), "dose": pl.Float32}
    pl.read_csv(CSV).cast(kinds).write_parquet(path)


FROM_A_MAC = {"trial/": "", "trial/t.csv": CSV, "__MACOSX/trial/._t.csv": "\0\5", ".DS_Store": "\0"}
DECLARING = {
    "t.sav": write_sav,
    "t.zsav": lambda path: write_sav(path, compress=True),
    "t.dta": write_dta,
    "old.dta": lambda path: write_dta(path, 114),
    "t.arff": write_arff,
    "t.tab": write_orange,
    "enums.parquet": write_enums,
}
WRITERS = DECLARING | {
    "t.csv": lambda path: path.write_bytes(CSV),
    "t.csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "t.zip": lambda path: path.write_bytes(zipped(FROM_A_MAC | {"trial/README.txt": "a,b\n1,2"})),
    "t.parquet": lambda path: FRAME.sample(frac=1, random_state=0).to_parquet(path),
}


@pytest.fixture
def written(tmp_path):
    def written(name):
        WRITERS[name](tmp_path / name)
        return tmp_path / name

    return written


@pytest.fixture
def logreg(capsysbinary):
    def logreg(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsysbinary.readouterr().out

    return logreg


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_model(written, name):
    choices = {"positive": "ill", "reference": {"site": "west"}}
    result = fit(written(name), exact=True, test_share=0, **choices)
    assert result.models[0].coefficients == pytest.approx(
        PEER.params.iloc[[0, 3, 4, 1, 2]].tolist(), abs=1e-8
    )


@pytest.mark.parametrize("name", DECLARING)
def test_levels_come_in_their_declared_order(written, name):
    columns = load(written(name)).columns
    assert [list(each.levels) for each in columns] == [[], [], SITES, OUTCOMES]
    assert columns[1].values.tolist() == CODES["dose"].tolist()


@pytest.mark.parametrize(
    ("trained", "new"),
    [("t.sav", new) for new in ("t.dta", "t.csv", "t.tab", "codes.csv")]
    + [("t.csv", new) for new in ("t.sav", "t.arff")],
)
def test_a_saved_model_scores_codes_and_labels(written, logreg, tmp_path, trained, new):
    if new == "codes.csv":
        CODES.fillna({"age": 77}).to_csv(tmp_path / new, index=False)
    saved, rows = tmp_path / "m.logreg", written(new) if new in WRITERS else tmp_path / new
    logreg("fit", written(trained), "--exact", "--test-share", 0, "--save", saved)
    sheet = pd.read_csv(io.BytesIO(logreg("predict", saved, rows)))
    assert sheet.index[sheet["predicted"].isna()].tolist() == [3, 7]
    assert sheet["P(ill)"].dropna().tolist() == pytest.approx(PEER.predict(), abs=1e-9)


@pytest.mark.parametrize("kind", ["--numeric", "--categorical"])
def test_a_model_of_bare_codes_scores_a_labelled_file(written, logreg, tmp_path, kind):
    CODES.to_csv(rows := tmp_path / "codes.csv", index=False)
    logreg("fit", rows, kind, "site", "--exact", "--save", saved := tmp_path / "m.logreg")
    assert logreg("predict", saved, written("t.sav")) == logreg("predict", saved, rows)


def test_labels_that_are_numbers_are_told_from_their_codes(logreg, tmp_path):
    path, saved, labels = tmp_path / "t.dta", tmp_path / "m.logreg", {1: "0", 2: "1", 3: "2"}
    CODES.to_stata(path, write_index=False, value_labels={"site": labels})
    logreg("fit", path, "--exact", "--save", saved)
    expected = logreg("predict", saved, path)
    for sites in CODES["site"], CODES["site"] - 1:
        CODES.assign(site=sites).to_csv(tmp_path / "new.csv", index=False)
        assert logreg("predict", saved, tmp_path / "new.csv") == expected


@pytest.mark.parametrize("kind", ["codes", "labels", "categories", "texts"])
def test_a_fit_scores_a_frame_of_codes_or_labels(tmp_path, kind):
    write_sav(tmp_path / "trial.sav")
    model = fit(tmp_path / "trial.sav", target="outcome", exact=True, test_share=0)
    known = CODES["age"].notna()
    frames = {"codes": CODES, "labels": FRAME, "texts": CODES.astype(str)}
    new = frames.get(kind, FRAME.astype({"site": "category"}))[known]
    assert model.probabilities(new)[:, 1] == pytest.approx(PEER.predict(CODES[known]).to_numpy())
    with pytest.raises(InputError, match="Row 1 has no value"):
        model.predict(new.assign(age="77" if kind == "texts" else 77))


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(("Yes", "No"), "Yes"), (("No", "Yes"), "Yes"), (("died", "alive"), "died"), ("ba", "a")],
)
def test_the_event_is_positive_whatever_its_code(tmp_path, labels, positive):
    coding = {"outcome": dict(enumerate(labels))}
    pyreadstat.write_sav(CODES, tmp_path / "trial.sav", variable_value_labels=coding)
    outcome = load(tmp_path / "trial.sav").columns[-1]
    assert outcome.levels[1] == positive
    assert list(outcome.values == 1) == list(CODES["outcome"] == labels.index(positive))


def test_a_labelled_column_can_be_read_as_its_codes(written):
    site = load(written("t.sav"), kinds={"site": "number"}).columns[2]
    assert site.values.tolist() == CODES["site"].tolist()
    assert load(written("t.sav"), missing_codes=3).columns[2].levels == tuple(SITES[:2])


def test_spss_ranges_partial_labels_and_text_codes(tmp_path):
    frame = pd.DataFrame(
        {"rating": [1, 2, 3, 4, 5, 8, 9, 1], "sex": [*"MFMFXMFM"], "y": [0, 1, 1, 0, 2, 1, 0, 1]}
    )
    labels = {
        "rating": {1: "poor", 5: "good", 9: "refused"},
        "sex": {"M": "male", "F": "female"},
        "y": {0: "no", 2: "yes", 3: "unused"},
    }
    missing = {"rating": [{"lo": 8, "hi": 9}], "sex": ["X"]}
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges=missing)
    table = load(path)
    rating, sex, y = table.columns
    assert (rating.kind, rating.bounds, rating.n_missing) == ("number", (1, 5), 2)
    assert (sex.levels, sex.n_missing, y.levels) == (("male", "female"), 1, ("no", "1", "yes"))
    assert 'In "rating", the file declares 8 and 9 missing: 2 rows.' in table.notes


@pytest.mark.parametrize("low", [-9, -np.inf])
@pytest.mark.parametrize("cell", [-5, -1.5, "refused"])
def test_a_declared_range_is_missing_in_new_rows(logreg, tmp_path, low, cell):
    path, saved, new = (tmp_path / name for name in ("t.sav", "m.logreg", "new.csv"))
    pyreadstat.write_sav(
        CODES,
        path,
        variable_value_labels={"dose": {-2: "refused"}},
        missing_ranges={"dose": [{"lo": low, "hi": -1}]},
    )
    logreg("fit", path, "--exact", "--save", saved)
    rows = CODES[:3].assign(dose=[2, cell, 0])
    rows.to_csv(new, index=False)
    sheet = pd.read_csv(io.BytesIO(logreg("predict", saved, new)))
    assert sheet["predicted"].isna().tolist() == [False, True, False]
    with pytest.raises(InputError, match="Row 2 has no value"):
        reopen(saved).predict(rows)


def test_stata_missing_values_and_dates(tmp_path):
    days = pd.date_range("2020-01-01", periods=4).date
    frame = pd.DataFrame({"x": [1.5, "a", 3.5, 2.0], "seen": days, "y": [0, 1, 0, 1]})
    about = {"missing_user_values": {"x": ["a"]}, "variable_value_labels": {"x": {"a": "refused"}}}
    pyreadstat.write_dta(frame, tmp_path / "t.dta", **about)
    x, seen, _ = load(tmp_path / "t.dta").columns
    assert (x.kind, x.n_missing, seen.left_out) == ("number", 1, "holds dates or times")


def test_parquet_types(read):
    frame = pd.DataFrame(
        {
            "x": [1.5, np.inf, 2.5, 0.5],
            "tags": [[1], [2], [], [3]],
            "when": pd.date_range("2020-01-01", periods=4, tz="UTC"),
            "size": pd.Categorical([*"bcbc"], [*"cb"], ordered=True),
            "y": [True, False, True, False],
        }
    )
    table = read(frame.to_parquet())
    assert [table.role(n) for n in range(4)] == ["feature", "ignored", "feature", "target"]
    assert (table.columns[0].n_missing, table.columns[3].levels) == (1, ("false", "true"))
    assert 'Skipped "tags"' in " ".join(table.notes)
    assert 'levels of "size" is not read' in " ".join(table.notes)


ARFF = "@relation r\n@attribute a numeric\n@attribute b {2,1,NA}\n@attribute c string\n@data\n"


def test_arff_sparse_rows_quotes_and_comments(read):
    rows = "1,1,'it\\'s, 5%'\n% remark\n{2 \"x y\"}\n{0 3, 1 NA, 2 z}\n?, ?, z % remark\n"
    a, b, c = read(ARFF + rows).columns
    assert (a.values[:3].tolist(), a.n_missing) == ([1, 0, 3], 1)
    assert (b.levels, b.values[:3].tolist()) == (("2", "1", "NA"), [1, 0, 2])
    assert c.levels == ("it's, 5%", "x y", "z")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2", "Line 7 has 2 values"),
        ("1,,z", "Line 7"),
        ("1,3,z", 'line 7, "b" is "3"'),
        ("x,1,z", "not a number"),
        ("{5 1}", "Line 7 is not a sparse row"),
        ("1,1,z,{2}", "instance weight"),
    ],
)
def test_a_bad_arff_row_is_named(read, row, cause):
    with pytest.raises(InputError, match=cause):
        read(f"{ARFF}1,1,z\n{row}\n")


def test_orange_flags_give_the_roles(read):
    rows = "".join(f"{n % 3}\t{n % 2}\t{n / 7}\t{n % 4}\t{n % 5}\t{n % 2}\n" for n in range(30))
    table = read(f"a\tb\tc\td\te\ttarget\nd\td\tc\tc\td\td\n\tc\t\ti\tmeta\n{rows}")
    roles = ["feature", "target", "feature", "ignored", "ignored", "feature"]
    assert ([table.role(n) for n in range(6)], table.n_rows) == (roles, 30)
    assert table.columns[0].levels == ("0", "1", "2")
    assert read(f"a\tb\tc\td\te\tf\nd\td\tc\tc\td\td\n\n{rows}").columns[0].kind == "category"


def test_rows_of_letters_are_not_an_orange_header(read):
    assert read("shape,colour\nc,d\nm,w\nc,w\nm,d\n").n_rows == 4


def test_a_zip_file_with_several_tables_asks_which(read):
    data = zipped({"d/train.csv": CSV, "d/test.csv": "a,b\n1,x\n2,y\n", "d/notes.pdf": "%PDF-1"})
    with pytest.raises(InputError, match=r'2 tables: "train\.csv" and "test\.csv"'):
        read(data)
    assert [read(data, sheet=each).n_rows for each in ("train.csv", 2, "d/test.csv")] == [120, 2, 2]
    with pytest.raises(InputError, match=r'no table, only "a\.pdf" and "b\.png"'):
        read(zipped({"a.pdf": "", "b.png": ""}))


def test_any_format_can_be_in_an_archive(read, written):
    FRAME.to_excel(book := io.BytesIO(), index=False, engine="xlsxwriter")
    assert read(zipped({"t.xlsx": book.getvalue(), "about.txt": "Hello"})).n_rows == 120
    assert read(gzip.compress(written("t.dta").read_bytes())).columns[2].levels == tuple(SITES)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.parquet", "t.sav", "t.zsav", "t.dta"])
def test_a_file_cut_short_is_called_damaged(read, written, name):
    data = written(name).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        read(data[: len(data) * 2 // 3])


@pytest.mark.parametrize("name", [n for n in WRITERS if n not in ("t.csv", "t.tab")])
def test_the_limit_on_unpacked_size_holds(written, name, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 1500)
    monkeypatch.setattr(archive, "_PART_BYTES", 500)
    with pytest.raises(InputError, match="unpacks to"):
        load(written(name))


def test_a_gzip_file_past_the_limit_is_never_held(read, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 10**7)
    monkeypatch.setattr(archive, "_PART_BYTES", 10**5)
    data = gzip.compress(b"1,2\n" * 10**6) * 3
    read(CSV)  # so that imports are not counted
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to"):
        read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def write_tar(path):
    with tarfile.open(path, "w:gz") as file:
        file.addfile(tarfile.TarInfo("t.csv"))


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("t", connection)


@pytest.mark.parametrize(
    ("name", "write", "title"),
    [
        ("t", FRAME.to_feather, "Feather"),
        ("t", FRAME.to_json, "JSON"),
        ("t.xls", FRAME.to_html, "HTML"),
        ("t", write_sqlite, "SQLite"),
        ("t.tar.gz", write_tar, "tar archive"),
        ("t", lambda path: pyreadstat.write_xport(CODES, path), "SAS"),
        ("t", lambda path: pyreadstat.write_por(CODES, path), "SPSS portable"),
        ("t.mat", lambda path: scipy.io.savemat(path, {"x": [1]}), "MATLAB"),
        ("t.npz", lambda path: np.savez(path, x=[1]), "NumPy"),
        ("t.jpg", Image.new("L", (2, 2)).save, "an image"),
        ("t.sav", pickle.dumps(CSV), "pickle"),
        ("t", bz2.compress(CSV), "bz2"),
        ("t", lzma.compress(CSV), "xz"),
        ("t.rds", lzma.compress(b"X\n"), "rds"),
        ("t", gzip.compress(b"RDX3\nX\n"), "RData"),
        ("t.docx", zipped({"word/document.xml": ""}), "Word"),
        ("t.numbers", zipped({"Index/Document.iwa": ""}), "Numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(tmp_path, name, write, title):
    path = tmp_path / name
    path.write_bytes(write) if isinstance(write, bytes) else write(path)
    with pytest.raises(InputError, match=rf"It is .*{title}.*, which is not read\. \w"):
        load(path)


@pytest.mark.parametrize("first", ["PAR1", "BZh", "[mg]", "{x}", "<x", "%", "@relations"])
def test_text_is_not_taken_for_another_format(tmp_path, first):
    (tmp_path / "t.mat").write_text(f"{first},y\n1,a\n2,b\n")
    assert load(tmp_path / "t.mat").n_rows == 2


@pytest.mark.parametrize("label", ["ill", "krank ü"])
def test_only_a_file_with_non_ascii_text_gets_a_bom(logreg, tmp_path, label):
    rows, saved, out = tmp_path / "t.csv", tmp_path / "m.logreg", tmp_path / "out.csv"
    FRAME.drop(columns="site").replace("ill", label).to_csv(rows, index=False)
    logreg("fit", rows, "--exact", "--save", saved)
    logreg("predict", saved, rows, "--output", out)
    printed = logreg("predict", saved, rows)
    assert printed.startswith(b"row,")
    assert out.read_bytes() == printed.decode().encode("ascii" if label == "ill" else "utf-8-sig")
    assert load(out).columns[0].name == pd.read_csv(out).columns[0] == "row"
    assert pl.read_csv(out).columns[0] == "row"


def test_saving_over_a_file_that_is_open_says_so(tmp_path, capsys, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    (out := tmp_path / "m.logreg").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    assert main(["fit", "iris", "--exact", "--save", str(out), "--force"]) == 2
    assert "open in another program, such as Excel" in capsys.readouterr().err
    assert (out.read_text(), list(tmp_path.iterdir())) == ("old", [out])
