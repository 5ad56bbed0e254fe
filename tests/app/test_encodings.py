from pathlib import Path

POLISH = Path(__file__).parents[1] / "traps" / "polish-cp1250.csv"
ROWS = "".join(f"{n}.5,{n % 7}.25,{'ab'[n % 2]}\n" for n in range(20))


def review(user, path):
    user.open(path)
    user.click("Data workspace")
    user.settle()


def choices(user):
    box = user.control("Encoding")
    return [box.itemText(n) for n in range(box.count())]


def first_name(user):
    user.settle()
    return user.session.table.columns[0].name


def test_review_shows_the_guess_and_has_room_for_each_preview(user):
    review(user, POLISH)
    box = user.control("Encoding")
    assert box.currentText().startswith("Automatic: Central European (Windows-1250)")
    assert box.lineEdit().cursorPositionAt(box.lineEdit().rect().topLeft()) == 0
    assert "looks like Central European" in user.window.workspaces.data.notes.text()
    box.showPopup()
    widest = max(map(box.view().fontMetrics().horizontalAdvance, choices(user)))
    assert box.view().viewport().width() >= widest
    box.hidePopup()


def test_an_encoding_is_chosen_by_its_preview(user, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(f"Größe,weight,class\n{ROWS}".encode("cp1252"))
    review(user, path)
    user.choose("Encoding", 'Cyrillic (Windows-1251): "GrцЯe"')
    user.settle()
    assert 'Western (Windows-1252): "Größe"' in choices(user)
    assert first_name(user) == "GrцЯe"


def test_the_previews_stay_after_an_encoding_that_cannot_read_the_file(user, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(f"âge,weight,class\n{ROWS}".encode("cp1252"))
    review(user, path)
    user.choose("Encoding", 'UTF-8: "�ge"')
    user.settle()
    assert not user.has("Columns")
    assert "UTF-8" in user.window.workspaces.data.summary.text()
    user.choose("Encoding", 'Western (Windows-1252): "âge"')
    user.settle()
    assert first_name(user) == "âge"


def test_an_encoding_that_is_not_listed_can_be_typed(user, qtbot, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(f"Größe,weight,class\n{ROWS}".encode("cp850"))
    review(user, path)
    edit = user.control("Encoding").lineEdit()
    edit.selectAll()
    qtbot.keyClicks(edit, "cp850\r")
    user.settle()
    assert first_name(user) == "Größe"


def test_a_utf8_file_has_no_previews(user, tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(f"Größe,weight,class\n{ROWS}".encode())
    review(user, path)
    assert choices(user)[:3] == ["Automatic: UTF-8", "UTF-8", "Western (Windows-1252)"]
