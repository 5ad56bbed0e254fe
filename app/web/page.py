"""The web page's file: its scenes as JSON, its pictures, and the script that shows them.

Content is a tree of nodes. The script makes elements of them and never parses HTML, so a user's
text cannot become markup.
"""

import base64
import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from importlib.resources import files
from string import Template

from PIL import Image
from PySide6.QtGui import QImage

from ..widgets.formulas import Formula
from ..widgets.theme import theme
from ..widgets.typeset import inline_formulas, spans_of, usable_formulas

Node = str | tuple[str, dict[str, str | int], Sequence["Node"]]  # text, or an element

_WEBP_QUALITY = 68
_FORMULA_SCALE = 1.1  # the mathematical font has smaller letters than the page's


def element(tag: str, *children: Node, look: str = "", **attributes: str | int) -> Node:
    """An element's node. `look` is its class in the style sheet."""
    return tag, attributes | ({"class": look} if look else {}), children


@dataclass(frozen=True)
class PageFrame:
    """What the page shows at one position of its timeline."""

    step: str
    status: str
    views: list[Node]
    cards: list[Node]
    published: list[Node]


@dataclass(frozen=True)
class PageScene:
    """A scene's words and frames. `opening` is the position of the frame that it opens at."""

    caption: list[Node]
    question: list[Node]
    answer: list[Node]
    frames: list[PageFrame]
    opening: int


class Pictures:
    """The page's pictures as data URLs. Each is stored once, and nodes give its position."""

    def __init__(self) -> None:
        self.urls: list[str] = []
        self._positions: dict[bytes, int] = {}

    def picture(self, alt: str, narrow: QImage, wide: QImage | None = None) -> Node:
        """A picture, with a second drawing of it for a wide screen."""
        parts = [element("img", alt=alt, **self._attributes("src", narrow))]
        if wide:
            source = self._attributes("srcset", wide)
            parts.insert(0, element("source", media="(min-width: 700px)", **source))
        return element("picture", *parts)

    def formula(self, formula: Formula, alt: str) -> Node:
        """A typeset formula, which sits on the baseline of the text around it."""
        if formula.svg not in self._positions:
            self._store(formula.svg, "svg+xml", formula.svg)
        width, descent = _FORMULA_SCALE * formula.width, _FORMULA_SCALE * formula.descent
        style = f"width: {width:.3f}em; vertical-align: {-descent:.3f}em"
        return element("img", src=self._positions[formula.svg], alt=alt, style=style)

    def _attributes(self, name: str, image: QImage) -> dict[str, str]:
        shown = image.deviceIndependentSize().toSize()
        image = image.convertToFormat(QImage.Format.Format_RGBX8888)
        pixels, size = bytes(image.constBits()), (image.width(), image.height())
        if (key := hashlib.sha1(pixels + repr(size).encode()).digest()) not in self._positions:
            file, picture = io.BytesIO(), Image.frombytes("RGB", size, pixels, "raw", "RGBX")
            picture.save(file, "WEBP", quality=_WEBP_QUALITY, method=2)
            self._store(key, "webp", file.getvalue())
        numbers = {name: self._positions[key], "width": shown.width(), "height": shown.height()}
        return {each: str(number) for each, number in numbers.items()}

    def _store(self, key: bytes, kind: str, contents: bytes) -> None:
        self._positions[key] = len(self.urls)
        self.urls.append(f"data:image/{kind};base64,{base64.b64encode(contents).decode()}")


def rich_text(markdown: str, pictures: Pictures) -> list[Node]:
    """A caption with its emphasis and formulas, by the rules of the window's `RichLabel`."""
    spans, nodes = spans_of(markdown), []
    formulas = usable_formulas(inline_formulas(spans))
    for span in spans if markdown else ():
        node: Node = span.text
        if span.kind == "formula" and span.text in formulas:
            node = pictures.formula(formulas[span.text], span.text[1:-1])
        tags = {"code": span.kind == "code_inline", "em": span.is_italic, "strong": span.is_bold}
        for tag in filter(tags.get, tags):
            node = element(tag, node)
        nodes.append(node)
    return nodes


def page_file(title: str, scenes: list[PageScene], pictures: Pictures) -> bytes:
    """The whole page. Its policy allows only its own script, style sheet and pictures."""
    html, style, script = (
        (files("logreg_assets") / "web" / f"page.{suffix}").read_text(encoding="utf-8")
        for suffix in ("html", "css", "js")
    )
    style = Template(style).substitute(asdict(theme()))
    content = {"scenes": [asdict(scene) for scene in scenes], "pictures": pictures.urls}
    page = Template(html).substitute(
        title=escape(title),
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
