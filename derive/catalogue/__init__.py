"""The topics of the course. Each states a loss, a route and captions; no result is typed in."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any

from derive.derivation import Derivation
from derive.errors import InputError
from derive.options import Options
from derive.rules.proof import Proof
from derive.steps import phrase

_TOPICS = (
    "line",
    "line-elimination",
    "inverse-2x2",
    "origin",
    "normal-equation",
    "weighted",
    "ridge",
    "residuals",
    "outliers",
    "newton-root",
    "newton-minimum",
    "gradient-descent",
    "pitfalls",
)
"""In the order of the course. Each is the function `write` of the module of that name."""


def topics() -> list[str]:
    """The names that `topic` takes, in the order of the course."""
    return list(_TOPICS)


def topic(name: str, **notation: Any) -> Derivation:
    r"""A topic of the course, derived and proved in the notation chosen, which is that of `derive.options.Options`.

    >>> topic("line", parameters="beta").result["beta_0"].latex()
    '\\bar{y} - \\beta_1 \\bar{x}'
    """
    if name not in _TOPICS:
        close = get_close_matches(str(name).lower(), _TOPICS, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"there is no topic {name!r}.{hint} The topics are: {', '.join(_TOPICS)}")
    options = Options.load(**notation)
    proof = Proof(name, phrase(f"topic.{name}.title"), options)
    import_module(f"{__name__}.{name.replace('-', '_')}").write(proof, options)
    return proof.finish()
