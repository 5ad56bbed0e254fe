"""The manual's pages as HTML for Qt. A page is named by its path in the source tree."""

import html
import posixpath
import re
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from ..widgets.formulas import typeset
from ..widgets.glossary import Term, formula_html, glossary
from ..widgets.theme import theme

SCHEME = "manual"
README, GLOSSARY = "README.md", "glossary"
_PACKAGES = {"assets": "logreg_assets", "logreg_core": "logreg_core", "app": "logreg_lab"}
_STYLE = """
h1, h2, h3 {{ margin-top: 18px; margin-bottom: 4px; }}
p, li {{ line-height: 125%; }}
a {{ color: {0.accent}; text-decoration: none; }}
pre {{ background-color: {0.window}; white-space: pre-wrap; }}
table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 10px; }}
th, td {{ border: 1px solid {0.border}; padding: 5px 8px; }}
th {{ background-color: {0.window}; text-align: left; }}
img {{ max-width: 100%; }}
.picture {{ line-height: 100%; }}
.muted {{ color: {0.muted}; }}
"""


def file_of(path: str) -> Path | None:
    """The file at a path of the source tree, whether this is that tree or an installed wheel."""
    folder, _, rest = path.partition("/")
    assets = Path(str(files("logreg_assets"))).resolve()
    if folder in _PACKAGES:
        file = Path(str(files(_PACKAGES[folder]))) / rest
    else:  # a wheel has docs/ among its assets
        file = (assets if (assets / "docs").is_dir() else assets.parent) / path
    return file if file.exists() else None


@cache
def _source_of(page: str) -> str:
    if file := file_of(page):
        return file.read_text(encoding="utf-8")
    from importlib.metadata import metadata

    return metadata("logreg-lab")["Description"]  # which is where a wheel has the README


def page_titles() -> dict[str, str]:
    """Each page's title: the README, the pages in the order that it names them, the glossary."""
    found = sorted(f"docs/{each.name}" for each in (file_of("docs") or Path()).glob("*.md"))
    listed = re.findall(r"^\|.*\]\((docs/[^)#]+)", _source_of(README), re.MULTILINE)
    pages = README, *(each for each in listed if each in found), *found
    titles = {page: _source_of(page).partition("\n")[0].lstrip("# ") for page in pages}
    return titles | {GLOSSARY: "Glossary"}


def _anchor_of(heading: str) -> str:
    """A heading's anchor, by GitHub's rule."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def html_of(page: str) -> str:
    """A page in the current theme. The glossary has those formulas that are typeset so far."""
    if page == GLOSSARY:
        terms = sorted(glossary(), key=lambda term: term.name.lower())
        body = "<h1>Glossary</h1>" + "".join(map(_entry, terms))
    elif page.endswith(".md"):
        body = _from_markdown(page)
    else:
        body = f"<h2>{html.escape(page)}</h2><pre>{html.escape(_source_of(page))}</pre>"
    return f"<html><head><style>{_STYLE.format(theme())}</style></head><body>{body}</body></html>"


def _entry(term: Term) -> str:
    title, others = html.escape(term.title), html.escape(", ".join(term.synonyms))
    text = f'<p style="margin-top: 14px"><b>{title}</b>'
    text += f' <span class="muted">({others})</span>' if others else ""
    text += f"<br>{html.escape(term.means)}</p>"
    if term.formula and (future := typeset(term.formula)).done() and (formula := future.result()):
        text += f'<p class="picture" style="margin: 0 24px">{formula_html(formula)}</p>'
    return text


def _address(target: str, page: str) -> str:
    """The absolute address of a link or picture, or "" if the manual cannot show it."""
    if target.startswith(("https://", "http://")):
        return target
    path, mark, anchor = target.partition("#")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page
    is_shown = path == README or (path.endswith((".md", ".py", ".toml", ".png")) and file_of(path))
    return f"{SCHEME}:/{path}{mark}{anchor}" if is_shown else ""


def _from_markdown(page: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(_source_of(page))
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            words = "".join(child.content for child in token.children or ())
            before.attrSet("id", _anchor_of(words))
        for child in token.children or ():
            for name in child.attrs.keys() & {"href", "src"}:
                if address := _address(str(child.attrs.pop(name)), page):
                    child.attrSet(name, address)
            if child.type == "image":
                before.attrSet("class", "picture")
        if token.children:  # such as an animation, which Qt would not play
            token.children = [c for c in token.children if c.type != "image" or "src" in c.attrs]
    text: str = parser.renderer.render(tokens, parser.options, {})
    return text.replace("\n</code></pre>", "</code></pre>")
