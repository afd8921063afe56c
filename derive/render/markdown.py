"""Writes an outline as the Markdown that GitHub, Jupyter and KaTeX all render.

GitHub applies Markdown's own rules inside mathematics before it typesets it, so formulas are spelled with nothing
that Markdown would change: no backslash before punctuation, no `*`, `<` or `|`, and no `_` that could open emphasis.
"""

import re
from collections.abc import Callable, Iterator

from derive.render.escaping import markdown_text
from derive.render.layout import Arrangement, Page, arrange
from derive.render.outline import Chapter, Display, Grid, Item, Outline, Picture, Prose
from derive.render.wording import Maths, Wording, Words, as_plain
from derive.steps import Listing

PAGE = Page(44.0, reason_size=1.0, wraps_reasons=False, is_tex=False)
_RESPELLED = {
    r"\,": r"\thinspace ",
    r"\;": r"\ ",
    r"\!": "",
    r"\_": r"\underline{\enspace}",
    r"\dfrac": r"\frac",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    "*": r"\ast ",
    "<": r"\lt ",
    ">": r"\gt ",
    "|": r"\vert ",
    "}_": "} _ ",
    ")_": ") _ ",
}
_UNSAFE = re.compile(r"\\\\(?:\[[\d.]+ex\])? ?|" + "|".join(map(re.escape, _RESPELLED)))


def markdown(outline: Outline, address: Callable[[Picture], str]) -> str:
    """`address` says where each picture is."""
    pieces = [f"# {_words(outline.title)}"] if outline.title else []
    if outline.is_booklet:
        pieces.append(f"## {Wording(outline.options).text('document.contents')}")
        links = (f"[{_words(chapter.title)}](#{chapter.key})" for chapter in outline.chapters)
        pieces.append("\n".join(f"{number}. {link}" for number, link in enumerate(links, 1)))
    for number, chapter in enumerate(outline.chapters, 1):
        if outline.is_booklet:
            pieces += [f'<a id="{chapter.key}"></a>', f"## {number}. {_words(chapter.title)}"]
        pieces += _parts(chapter, outline, address)
    return "\n\n".join(pieces) + "\n"


def _parts(chapter: Chapter, outline: Outline, address: Callable[[Picture], str]) -> Iterator[str]:
    for part in chapter.parts:
        if part.own_page:
            yield "---"
        if part.title:
            yield f"{'#' * (2 + outline.is_booklet)} {_words(part.title)}"
        for item in part.items:
            yield from _item(item, address)


def _item(item: Item, address: Callable[[Picture], str]) -> Iterator[str]:
    match item:
        case Prose(words):
            # A sentence that starts as a list item does would become one.
            yield re.sub(r"^(\d*)([-+.)]) ", r"\1\\\2 ", _words(words))
        case Display(lines):
            marker = "<!-- derive: ignore -->\n\n" if lines[0].false else ""
            yield from (marker + _aligned(each) for each in arrange(item, PAGE))
        case Listing(source):
            fence = "`" * max([2, *map(len, re.findall("`+", source))]) + "`"
            yield f"{fence}python\n{source.rstrip()}\n{fence}"
        case Grid(caption, header, rows, numeric):
            yield from [_words(caption)] * bool(caption)
            cells = [map(_words, header), ["--:" if right else ":--" for right in numeric]]
            yield "\n".join(f"| {' | '.join(row)} |" for row in (*cells, *(map(_words, row) for row in rows)))
        case Picture(figure, caption):
            yield f"![{markdown_text(as_plain(caption)) or figure.name}]({address(item)})"
            yield from [_words(caption)] * bool(caption)


def _words(words: Words) -> str:
    """GitHub sees no formula that touches a word, as a Korean particle does, so an empty comment parts them."""
    text, after_formula = "", False
    for run in words:
        if isinstance(run, Maths):
            piece, touches = f"${_maths(run.latex, inline=True)}$", text[-1:] not in " ("
        else:
            piece = markdown_text(as_plain((run,)))
            touches = after_formula and piece[:1].isalnum()
        text, after_formula = text + "<!-- -->" * touches + piece, isinstance(run, Maths)
    return text


def _maths(source: str, inline: bool = False) -> str:
    new_row = r"\cr " if inline else "\\\\\n  "
    return re.sub("  +(?! )", " ", _UNSAFE.sub(lambda found: _RESPELLED.get(found[0], new_row), source)).strip()


def _aligned(arrangement: Arrangement) -> str:
    rows = []
    beside = not arrangement.crowded and any(row.reason for row in arrangement.rows)
    for row in arrangement.rows:
        text = f"{_maths(row.left)} &{' ' * (row.right[0] not in ':=')}{_maths(row.right)}".lstrip()
        if beside and (row.reason or row.number):
            text += f" && {_reason(row.reason)}".rstrip()
        rows.append(text + (rf" && \text{{({row.number})}}" if row.number else ""))
        if row.below:
            rows.append(rf"& \qquad {_reason(row.reason)}")
    body = " \\\\\n".join(rows)
    return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"


def _reason(words: Words) -> str:
    r"""Dollars cannot nest, so the text stops for each formula. Braces keep its = apart from those of the line."""
    pieces = []
    for run in words:
        if isinstance(run, Maths):
            pieces.append(f"{{{_maths(run.small, inline=True)}}}")
        else:
            # No escape for these signs works in all three renderers, so their wide forms stand in.
            text = re.sub(r"[\\{}$%&#_^~*<>`]", lambda sign: chr(ord(sign[0]) + 0xFEE0), as_plain((run,)))
            pieces.append(rf"\text{{{text}}}")
    return "".join(pieces)
