"""Pictures as a looping GIF."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from logreg_core.saved.writing import atomic_write

_MILLISECONDS, _FIRST_MILLISECONDS, _LAST_MILLISECONDS = 120, 600, 2500
_PALETTE_FROM = 6  # pictures


class GifFrame(NamedTuple):
    size: tuple[int, int]
    pixels: bytes  # red, green, blue and a spare byte


def write_gif(
    pictures: Sequence[GifFrame], path: Path, on_progress: Callable[[float], None]
) -> None:
    from PIL import Image

    def image_of(picture: GifFrame) -> Image.Image:
        return Image.frombytes("RGB", picture.size, picture.pixels, "raw", "RGBX")

    # One palette for all, or still parts would flicker and the file would be several times larger.
    some = pictures[:: -1 - len(pictures) // _PALETTE_FROM]
    width, height = pictures[0].size
    strip = GifFrame((width, height * len(some)), b"".join(each.pixels for each in some))
    # The commonest colours keep the shading smooth, and the most unlike keep the markers true.
    ways = (190, Image.Quantize.MEDIANCUT), (64, Image.Quantize.MAXCOVERAGE)
    palettes = (image_of(strip).quantize(*way).getpalette() or [] for way in ways)
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for colours in palettes for part in colours])
    frames = []
    for n, picture in enumerate(pictures):
        on_progress(n / len(pictures))
        frames.append(image_of(picture).quantize(palette=palette, dither=Image.Dither.NONE))
    times = [_FIRST_MILLISECONDS, *[_MILLISECONDS] * (len(frames) - 2), _LAST_MILLISECONDS]
    with atomic_write(path) as file:
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0)
        on_progress(1)  # the last moment at which Cancel leaves no file
