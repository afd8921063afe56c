"""Rewrites the idioms that can be told only from all the lines together, before any letter is given its role.

They are ϕ beside φ, f⁽³⁾(x) beside f(x), and the feature vector of wᵀφ(xₙ).
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.reader.statements import Line
from derive.reader.syntax import Node, branch, unbracketed

Change = Callable[[Node], Node]
_TWINS = ((r"\phi", r"\varphi"), (r"\epsilon", r"\varepsilon"), (r"\theta", r"\vartheta"))
_SUSPECT = re.compile(r"phi|varepsilon|vartheta|[ϕφεϑ]|\^\{\([0-9]")
_GREEK = re.compile(r"\\[a-z]+(?![a-z{])")


def without_idioms(*groups: Sequence[Line]) -> Sequence[Sequence[Line]]:
    if not any(_SUSPECT.search(line.source) for group in groups for line in group):
        return groups
    for idiom in (_one_spelling, _higher_derivatives, _feature_vectors):
        if change := idiom([line.node for group in groups for line in group]):
            groups = tuple([Line(_rewritten(node, change), source) for node, source in group] for group in groups)
    return groups


def _rewritten(node: Node, change: Change) -> Node:
    return change(node.having(*[_rewritten(arg, change) for arg in node.args]) if node.args else node)


def _parts(lines: Sequence[Node], kind: str) -> list[Node]:
    return [part for line in lines for part in line.walk() if part.kind == kind]


def _one_spelling(lines: Sequence[Node]) -> Change | None:
    """ϕ and φ are one letter, unless the author sets them against each other."""
    letters = [letter for name in _parts(lines, "name") for letter in _GREEK.findall(name.text)]
    places = [set(_values(place)) for line in lines for place in _places(line)]
    declared = {letter for line in lines if _declares(line) for letter in _values(line.args[0])}
    kept: dict[str, str] = {}
    for twins in _TWINS:
        if set(twins) <= set(letters) and not any(set(twins) <= place for place in (*places, declared)):
            first, second = sorted(twins, key=letters.index)
            kept[second] = first

    def change(node: Node) -> Node:
        return replace(node, text=_GREEK.sub(lambda found: kept.get(found[0], found[0]), node.text))

    return change if kept else None


def _declares(line: Node) -> bool:
    return line.kind in ("member", "maps") or (line.kind == "chain" and bool(line.args[0].spelled))


def _places(line: Node) -> Sequence[Node]:
    """The sides of a relation, or the whole of it if it has no derivative, which could bring in the other spelling."""
    return line.args if line.kind == "chain" and _parts([line], "derivative") else [line]


def _values(node: Node) -> Iterator[str]:
    yield from _GREEK.findall(node.text)
    for arg in node.args[:1] if node.kind == "derivative" else node.args:
        yield from _values(arg)


def _higher_derivatives(lines: Sequence[Node]) -> Change | None:
    """f⁽³⁾(x) is f‴(x) where there is an f(x). Otherwise it is the third of several functions."""
    heads = [call.args[0] for call in _parts(lines, "call")]
    orders = {h: int(h.sup[1]) for h in heads if re.fullmatch(r"\([0-9]\)", h.sup) and replace(h, sup="") in heads}

    def change(node: Node) -> Node:
        if node.kind != "call" or node.args[0] not in orders:
            return node
        head = replace(node.args[0], sup="")
        for _ in range(orders[node.args[0]]):
            head = branch("prime", head.at, head)
        return node.having(head, node.args[1])

    return change if orders else None


def _feature_vectors(lines: Sequence[Node]) -> Change | None:
    """The φ(xₙ) of wᵀφ(xₙ) is the data φₙ, if nothing else is said of φ or x."""
    pairs = [pair for product in _parts(lines, "mul") for pair in pairwise(product.args)]
    vectors = [after for before, after in pairs if before.kind == "transpose"]
    vectors += [each.args[0] for each in _parts(lines, "transpose")]
    found = next((each for each in vectors if _is_feature(each)), None)
    if found is None:
        return None
    letters = {found.args[0].text, unbracketed(found.args[1]).text}
    calls = [call for call in _parts(lines, "call") if _is_feature(call)]
    if sum(name.text in letters for name in _parts(lines, "name")) != 2 * len(calls):
        return None

    def change(node: Node) -> Node:
        if node not in calls:
            return node
        point = unbracketed(node.args[1])
        return replace(node.args[0], sub=point.sub, sup=point.sup)

    return change


def _is_feature(node: Node) -> bool:
    if node.kind != "call" or node.args[0].spelled not in _TWINS[0]:
        return False
    point = unbracketed(node.args[1])
    return point.kind == "name" and point.text == "x" and (point.sub + point.sup.strip("()")).isalpha()
