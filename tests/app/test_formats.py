from tests.core.reading.test_formats import CSV, SITES, write_sav, zipped


def test_a_dropped_spss_file_shows_its_labels_and_no_options_for_text(user, tmp_path):
    write_sav(tmp_path / "t.sav")
    user.open(tmp_path / "t.sav")
    user.click("Data workspace")
    user.settle()
    assert user.session.table.columns[2].levels == tuple(SITES)
    assert "declares 77 missing" in user.window.workspaces.data.notes.text()
    assert not any(map(user.has, ("Sheet", "Separator", "Header row")))


def test_a_table_is_chosen_from_a_zip_file(user, tmp_path):
    (tmp_path / "t.zip").write_bytes(zipped({"test.csv": "a,b\n1,2\n", "train.csv": CSV}))
    user.click("Data workspace")
    user.open(tmp_path / "t.zip")
    assert "2 tables" in user.window.workspaces.data.summary.text()
    user.choose("Sheet", "train.csv")
    user.settle()
    assert user.session.table.n_rows == 120
    assert user.has("Separator")
