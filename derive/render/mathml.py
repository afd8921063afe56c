"""Turns LaTeX into MathML, and cuts the font that it needs, since a reader's machine may have none for mathematics."""

import base64
import io
import re
import unicodedata
from functools import lru_cache
from importlib.metadata import distribution

from math_core import LatexToMathML

_CONVERTER = LatexToMathML()
_SIZED = re.compile(r'<mo (minsize="[^"]*" maxsize="[^"]*")[^>]*>(.)</mo>')


@lru_cache(maxsize=1 << 12)
def mathml(source: str, display: bool) -> str:
    """Always an inline element; `display` gives it full-sized sums and fractions."""
    # math-core takes no extra space between the rows of a matrix, so the style sheet gives it.
    source = re.sub(r"\\\\\[[\d.]+ex\]", r"\\\\", source)
    markup: str = _CONVERTER.convert_with_local_state(source, displaystyle=display)
    # Chromium leaves a sized bracket small under an exponent, unless it is in a row with something else.
    fence = r'<mrow><mo \1 stretchy="true" symmetric="true" lspace="0" rspace="0">\2</mo><mi></mi></mrow>'
    return _SIZED.sub(fence, markup).replace('<math display="block">', '<math displaystyle="true">')


def font_for(page: str) -> str:
    """The letters of STIX Two Math that the page's formulas use, as a WOFF file in base 64."""
    formulas = re.sub("<[^>]*>", "", "".join(re.findall("<math.*?</math>", page)))
    return _subset("".join(sorted({*formulas, *map(_italic, set(formulas)), *"<>√"})))


@lru_cache(maxsize=8)
def _subset(letters: str) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    path = str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf"))
    file = io.BytesIO()
    with TTFont(path, recalcTimestamp=False, recalcBBoxes=False, lazy=True) as font:
        cutter = subset.Subsetter(
            subset.Options(layout_features=["ssty"], hinting=False, drop_tables=["GPOS", "GDEF", "DSIG"])
        )
        cutter.populate(text=letters)
        cutter.subset(font)
        font.flavor = "woff"
        font.save(file)
    return base64.b64encode(file.getvalue()).decode()


def _italic(letter: str) -> str:
    """A browser sets a letter that stands alone as another character, its mathematical italic."""
    return _ITALICS.get(letter, letter)


_ITALICS = {
    chr(int(unicodedata.decomposition(letter).split()[1], 16)): letter
    for letter in map(chr, [*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)])
    if unicodedata.decomposition(letter)
}
