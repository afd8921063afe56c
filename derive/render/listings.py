"""Fits words, and Python source, to a number of columns. The source still runs."""

import re
from collections.abc import Sequence

from rich.cells import cell_len

_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\S)+""")
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def wrapped_source(source: str, columns: int) -> list[str]:
    """
    >>> wrapped_source("total = add(first, second) + third", 24)
    ['total = add(first,', '    second) + third']
    """
    lines: list[str] = []
    open_brackets, in_docstring = 0, False
    for line in source.rstrip().expandtabs(4).split("\n"):
        indent = line.removesuffix(line.lstrip())
        is_comment, is_text = line.lstrip().startswith("#"), in_docstring or '"""' in line
        in_docstring ^= line.count('"""') % 2 == 1
        if is_comment or is_text:
            pieces = (
                filled_lines(line.split(), columns, indent, indent + "# " * is_comment)
                if len(line) > columns
                else [line]
            )
            lines += pieces
            continue
        pieces = [line]
        if len(line) > columns:
            words = [part for word in _WORD.findall(line) for part in _split_strings(word, columns - len(indent) - 8)]
            pieces = filled_lines(words, columns - 2, indent, indent + "    ")
        for place, piece in enumerate(pieces, 1):
            bare = _STRING.sub("", piece).partition("#")[0]
            open_brackets += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
            lines.append(piece + (" \\" if place < len(pieces) and not open_brackets else ""))
    return lines


def filled_lines(words: Sequence[str], columns: int, first_indent: str = "", indent: str = "") -> list[str]:
    """As many words on each line as fit. A Korean letter takes two columns."""
    lines = [first_indent + words[0]]
    for word in words[1:]:
        if cell_len(f"{lines[-1]} {word}") > columns:
            lines.append(indent + word)
        else:
            lines[-1] += f" {word}"
    return lines


def _split_strings(word: str, columns: int) -> list[str]:
    """Python joins string literals that follow one another."""
    for string in _STRING.finditer(word) if len(word) > columns else ():
        space = word.rfind(" ", string.start() + 2, min(string.end() - 2, columns - 2))
        if space > 0 and word[string.start() - 1 : string.start()] != "f":
            quote = string[0][0]
            return [word[: space + 1] + quote, *_split_strings(quote + word[space + 1 :], columns)]
    return [word]
