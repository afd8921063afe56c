"""Reads x₁ + ⋯ + xₙ as a sum, and a vector or a design matrix written out with dots as its data.

Every term that is shown must fit the one pattern; otherwise the dots stay, and are refused.
"""

from dataclasses import replace

from derive.reader.syntax import NONE, Node, branch

_INDEX = "l"


def without_dots(node: Node) -> Node:
    if not node.args:
        return node
    return _read(node.having(*[without_dots(arg) for arg in node.args]))


def _read(node: Node) -> Node:
    if node.kind == "add":
        return _sum(node)
    if node.kind == "tuple":
        return _row(list(node.args)) or node
    if node.kind != "matrix" or len({len(row.args) for row in node.args}) > 1:
        return node
    rows = [found for row in node.args if (found := _row(list(row.args)))]
    if len(rows) == len(node.args):
        return rows[0] if len(rows) == 1 else node.having(*[branch("row", node.at, row) for row in rows])
    columns = [found for cells in zip(*[row.args for row in node.args], strict=True) if (found := _column(list(cells)))]
    if len(columns) == len(node.args[0].args):
        return columns[0] if len(columns) == 1 else node.having(branch("row", node.at, *columns))
    return node


def _row(cells: list[Node]) -> Node | None:
    column = _column(cells)
    return branch("transpose", column.at, column, text="⊤") if column else None


def _sum(node: Node) -> Node:
    terms = list(node.args)
    dots = [k for k, term in enumerate(terms) if term.kind == "dots"]
    if not dots or not 0 < dots[0] < len(terms) - 1:
        return node
    for start in range(dots[0]):
        if found := _pattern(terms[start : dots[0]], terms[dots[0] + 1]):
            body, first, last = found
            total = branch(
                "sum", node.at, body, Node("num", node.at, first), Node("name", node.at, last), NONE, text=_INDEX
            )
            rest = [*terms[:start], total, *terms[dots[0] + 2 :]]
            return _sum(node.having(*rest)) if len(rest) > 1 else total
    return node


def _column(cells: list[Node]) -> Node | None:
    shown = [cell for cell in cells if cell.kind != "dots"]
    if len(cells) < 3 or cells[-2].kind != "dots" or len(shown) != len(cells) - 1:
        return None
    if all(cell == Node("num", 0, "1") for cell in shown):
        return replace(shown[0], font="mathbf")
    found = _pattern(shown[:-1], shown[-1])
    if not found or found[1] != "1" or found[0].kind != "name":
        return None
    at = cells[0].at
    # The sum is only there to say that this is data, and how long it is.
    return branch(
        "column", at, branch("sum", at, found[0], Node("num", at, "1"), Node("name", at, found[2]), NONE, text=_INDEX)
    )


def _pattern(leading: list[Node], final: Node) -> tuple[Node, str, str] | None:
    """The general term, its first position and the letter of its last."""
    scripts = {part.sub for part in final.walk()} | {part.sup[1:-1] for part in final.walk()}
    for last in sorted({char for script in scripts for char in script if char in "nmNpdk"}):
        for first in (1, 0):
            if all(term == _placed(final, last, str(first + k)) for k, term in enumerate(leading)):
                return _placed(final, last, _INDEX), str(first), last
    return None


def _placed(node: Node, letter: str, position: str) -> Node:
    if node.kind == "name":
        sub, sup = (script if "\\" in script else script.replace(letter, position) for script in (node.sub, node.sup))
        return replace(node, sub=sub, sup=sup)
    return node.having(*[_placed(arg, letter, position) for arg in node.args])
