r"""Spells out a declaration that names a property, such as `A \text{ is symmetric}` or `Q \in O(n)`, as relations.

Any other declaration is left as it is.
"""

import re

_MEANINGS = {
    "symmetric|대칭": ("# = #^T",),
    r"positive[ -]semi-?definite|PSD|양의 ?준정부호": (r"# \succeq 0",),
    r"positive[ -]definite|SPD|양의 ?정부호": (r"# \succ 0",),
    "invertible|non-?singular|가역": (r"\det# \ne 0",),
    "orthogonal|직교": ("#^T # = I", "# #^T = I"),
    "idempotent|멱등": ("#^2 = #",),
}
_PROPERTY = "|".join(_MEANINGS)
_GAP = r"(?:[\s,:~{}]|\\[ ,;:]|\\(?:text|textrm|mathrm|mbox|quad)\b|\b(?:is|are|and)\b)"
_NAMED = re.compile(_PROPERTY)
_OPENING = re.compile(r"\\(?:text|textrm|mbox|quad)\b|\s(?:is|are)\s|:")
_WORDS = re.compile(rf"(?:{_GAP}|\ban?\b|{_PROPERTY}|matrix|matrices|행렬|\.)*")
_GROUP = re.compile(r"(.+)\\in\s*(?:\\[a-z]+\s*)?\{?O\}?\s*\(([^()]+)\)\s*")


def spelled_out(declaration: str) -> list[str]:
    if group := _GROUP.fullmatch(declaration):
        declaration = rf"{group[1]} \in R^{{{group[2]} \times {group[2]}}} is orthogonal"
    if not (first := _NAMED.search(declaration)):
        return [declaration]
    start = (_OPENING.search(declaration, 0, first.start()) or first).start()
    subject, words = declaration[:start].rstrip(" ,~\\"), declaration[start:]
    if not subject or "=" in subject or not _WORDS.fullmatch(words):
        return [declaration]
    names, *shape = re.split(r"\\in\b|∈", subject)
    # The "not" of "A not symmetric" is no matrix, and orthogonal vectors are another thing.
    if re.search(r"(?<![\\A-Za-z])[a-z]{2}", names) or not re.search("[A-Z]", names):
        return [declaration]
    relations = [relation for name, each in _MEANINGS.items() if re.search(name, words) for relation in each]
    matrices = re.split(r",(?![^{(]*[})])", names)
    return [subject] * bool(shape) + [each.replace("#", f"({matrix})") for matrix in matrices for each in relations]
