import re
import shlex
from pathlib import Path

from logreg_core.cli.main import main
from tests.examples import columns_of, noisy_classes, write_csv

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    assert "['versicolor']" in capsys.readouterr().out


def test_the_command_examples_run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in (("mydata.csv", 60), ("new.csv", 5)):
        write_csv(tmp_path / name, columns_of(*noisy_classes(rows)))
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    scripts = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"^logreg ([^#>\n]+)", scripts, re.MULTILINE)
    assert len(commands) >= 8
    assert [each for each in commands if main(shlex.split(each))] == [], capsys.readouterr().err
    assert {"my.logreg", "report.html", "weights.csv"} <= {each.name for each in tmp_path.iterdir()}


def test_every_link_leads_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 8
    assert [link for link in links if not link.exists()] == []
