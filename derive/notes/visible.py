"""Blanks out what a reader of the typeset page would not see as text or mathematics: code, comments, front matter.

Every character keeps its offset. A ```math block becomes a $$ display.
"""

import re
from typing import NamedTuple

_TEX_HIDDEN = re.compile(
    r"\\begin\{(?P<verbatim>verbatim\*?|Verbatim|lstlisting|minted|comment|pycode|alltt|tikzpicture)\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[]).{0,500}?(?P=mark)|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?P<iffalse>\\iffalse\b)|(?P<last>\\end\{document\})|(?P<escape>\\[\\%])|%(?P<comment>.*)"
)
_MARKDOWN_HIDDEN = re.compile(
    r"(?m)^[ \t>]*(?:[-*+] +|\d+\. +)?(?P<fence>```+|~~~+)(?P<info>[^`\n]*)$|(?P<remark><!--)"
    r"|<(?P<tag>script|style|pre|code)\b|(?P<math>\$`[^`\n]+`\$)|(?P<ticks>`{1,3})[^`\n][^\n]{0,500}?(?P=ticks)"
)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#-]).*?\n(---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_BLOCK_OPTION = re.compile(r"(?m)^:\w+:.*")
_LONGEST_ELEMENT = 50_000


class Visible(NamedTuple):
    """`comments` are the spans of the comments' contents, and `settings` the hidden text that may define macros."""

    text: str
    comments: list[tuple[int, int]]
    settings: list[str]


def visible_tex(text: str) -> Visible:
    shown, comments, at = [], [], 0
    while found := _TEX_HIDDEN.search(text, at):
        start, end = found.span()
        if found["verbatim"]:
            end = _past(text, re.escape(rf"\end{{{found['verbatim']}}}"), end)
        elif found["iffalse"]:
            end = _past(text, r"\\(fi|else)\b", end)
        elif found["last"]:
            end = len(text)
        elif found["comment"] is not None:
            comments.append(found.span("comment"))
        shown += [text[at:start], found["escape"] or _blank(text[start:end])]
        at = end
    return Visible("".join([*shown, text[at:]]), comments, [])


def visible_markdown(text: str) -> Visible:
    settings = [front[0]] if (front := _FRONT_MATTER.match(text)) else []
    shown, comments, at = [_blank("".join(settings))], [], front.end() if front else 0
    while found := _MARKDOWN_HIDDEN.search(text, at):
        start, end = found.span()
        language = (found["info"] or "").strip()
        if found["fence"]:
            end = _past(text, rf"(?m)^[ \t>]*{found['fence']}+[ \t]*$", end)
        elif found["tag"]:
            end = max(end, text.find(f"</{found['tag']}>", end, end + _LONGEST_ELEMENT))
        elif found["remark"]:
            end = _past(text, "-->", end)
            comments.append((found.end(), max(found.end(), end - len("-->"))))
        if found["tag"] == "script" or language.startswith("{="):
            settings.append(text[start:end])
        if language in ("math", "{math}"):
            shown += [text[at:start], _as_display(text[start:end], len(found[0]))]
        else:
            shown += [text[at:start], found["math"] or _blank(text[start:end])]
        at = end
    return Visible("".join([*shown, text[at:]]), comments, settings)


def _as_display(block: str, opening: int) -> str:
    inside = _BLOCK_OPTION.sub(lambda option: _blank(option[0]), block[opening:].rstrip("`~ \t"))
    return ("$$".rjust(opening) + inside + "$$").ljust(len(block))[: len(block)]


def _past(text: str, closing: str, at: int) -> int:
    found = re.compile(closing).search(text, at)
    return found.end() if found else len(text)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
