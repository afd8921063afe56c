r"""How a name is spelled on each side: `\beta_0` in a term, `beta_0` in SymPy."""

import re

from derive.terms.names import ACCENTS, GREEK

_ALIASES = {"lam": "lambda", "lamda": "lambda", "lmbda": "lambda"} | {letter: name for name, letter in GREEK.items()}


def term_name(name: str) -> str:
    r"""The mathematical name that a programmer means. One that is LaTeX already is kept.

    >>> print(*map(term_name, ["beta_0", "w1", "lam", "w_hat", "beta_hat_0", "S_xx", "RSS"]))
    \beta_0 w_1 \lambda \hat{w} \hat{\beta}_0 S_{xx} \mathrm{RSS}
    """
    match = re.fullmatch(r"([^\W\d_]+)(\d*)((?:_[^\W_]+)*)", name)
    if not match:
        return name
    stem, digits, rest = match.groups()
    words = [word for word in (digits, *rest.split("_")) if word]
    for accent in ACCENTS:
        if stem.endswith(accent) and _is_letter(stem.removesuffix(accent)):
            stem, words = stem.removesuffix(accent), [accent, *words]
    spelled = _word(stem)
    for accent in (word for word in words if word in ACCENTS):
        spelled = rf"\{accent}{{{spelled}}}"
    subscript = ",".join(_word(word) if _is_letter(word) else word for word in words if word not in ACCENTS)
    if not subscript:
        return spelled
    return f"{spelled}_{subscript}" if len(subscript) == 1 else f"{spelled}_{{{subscript}}}"


def sympy_name(name: str) -> str:
    r"""The name as a SymPy user would type it, where `term_name` leads back; LaTeX otherwise, which SymPy prints too.

    >>> print(*map(sympy_name, [r"\beta_0", r"\hat{w}", "S_{xx}", r"\mathrm{RSS}"]))
    beta_0 \hat{w} S_xx RSS
    """
    typed = re.sub(r"\\mathrm|[\\{}]", "", name)
    return typed if term_name(typed) == name else name


def _is_letter(word: str) -> bool:
    return len(word) == 1 or _ALIASES.get(word, word) in GREEK


def _word(word: str) -> str:
    word = _ALIASES.get(word, word)
    if word in GREEK:
        return f"\\{word}"
    return word if len(word) == 1 else rf"\mathrm{{{word}}}"
