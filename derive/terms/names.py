"""How a mathematical name is spelled in Python."""

import keyword
import re

_GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho
sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδϵεζηθϑικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))
ACCENTS = ("hat", "tilde", "bar", "dot", "check")
_FONTS = ("mathrm", "mathcal", "text", "operatorname")
_SIGNS = {"*": "star", "'": "prime", "+": "plus", "-": "minus"}


def python_name(name: str) -> str:
    r"""An ASCII identifier that is no keyword.

    >>> [python_name(name) for name in (r"\beta_0", r"\hat{w}", r"\hat{\beta}_0", r"\lambda", "S_{xx}", "w^{*}")]
    ['beta_0', 'w_hat', 'beta_hat_0', 'lam', 'S_xx', 'w_star']
    """
    words: list[str] = []
    accents: list[str] = []
    for command, word in re.findall(r"(\\?)([A-Za-z]+|\d+|[*'+-]|[^\x00-\x7f])", name):
        if command and word in ACCENTS:
            accents.append(word)
        elif not (command and word in _FONTS):
            spelled = _SIGNS.get(word, word) if word.isascii() else f"u{ord(word):x}"
            words += ["lam" if spelled == "lambda" else spelled, *reversed(accents)]
            accents = []
    identifier = "_".join(words)
    if not identifier[:1].isalpha():
        return f"v_{identifier}"
    return f"{identifier}_" if keyword.iskeyword(identifier) else identifier
