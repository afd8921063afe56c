"""Decides whether e, δ_ij, e_i and a defined m_n have the meaning that convention gives them, from their use."""

from itertools import pairwise

from derive.reader.positions import INDEX_LETTERS, positions
from derive.reader.syntax import Node
from derive.reader.usage import Usage, Use, unscripted


def _unclaimed(usage: Usage, letter: str) -> list[Use]:
    """The uses of a letter, unless the author has said what it is."""
    uses = [use for use in usage.uses if use.name.text == letter]
    if not uses:
        return []
    claimed = usage.named | usage.defined | usage.variables
    return (
        [] if letter in claimed or any(use.name.spelled in claimed or use.under == "member" for use in uses) else uses
    )


def has_euler(usage: Usage) -> bool:
    uses = [] if "e" in usage.data else _unclaimed(usage, "e")
    if any(use.name.sub or use.name.font or use.under in ("transpose", "prime", "norm") for use in uses):
        return False
    return any(use.under in ("pow", "square", "t", "function") or use.name.sup for use in uses)


def has_kronecker(usage: Usage) -> bool:
    uses = _unclaimed(usage, r"\delta")
    return bool(uses) and all(len(positions(use.name.sub) or ()) == 2 and not use.name.sup for use in uses)


def has_unit_vectors(usage: Usage) -> bool:
    """Whether e_i picks an entry, as in e_iᵀA or xᵀe_j. In e_iᵀe_i and x_iᵀe_i it is a residual."""
    uses = _unclaimed(usage, "e")
    if not uses or any(len(positions(use.name.sub) or ()) != 1 or use.name.sup for use in uses):
        return False
    pairs = [pair for product in usage.products for pair in pairwise(product.args)]
    inner = [(before.args[0], after) for before, after in pairs if before.kind == "transpose"]
    if any(use.under == "transpose" for use in uses) and any(use.name.text == "I" for use in usage.uses):
        return True
    return any(
        one.text == "e" and not any(one.sub in part.sub and part.text != "e" for part in other.walk()) and one != other
        for pair in inner
        for one, other in (pair, pair[::-1])
    )


def families(usage: Usage) -> dict[str, Node]:
    """By stem, the definitions such as m_n := … that hold for every n, if one of them is used at another n."""
    found = {}
    for line in usage.equations.values():
        stem, letter = unscripted(line.args[0])
        if len(letter) == 1 and letter.isalpha() and letter not in INDEX_LETTERS and len(line.args) == 2:
            parts = list(line.args[1].walk())
            is_general = any(letter in (part.spelled, part.sub) for part in parts) and letter in usage.sizes
            if is_general and all(unscripted(part)[0] != stem for part in parts):
                found[stem] = line
    for use in usage.uses if found else ():
        name = use.binder if use.under == "bar" and use.binder else use.name
        stem, script = unscripted(name)
        if stem in found and script and name.spelled not in usage.named:
            return found
    return {}
