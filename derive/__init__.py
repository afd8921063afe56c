r"""Derive least squares step by step, prove each step, typeset it and turn it into a function.

    derive.topic("line")                  a ready derivation; derive.topics() lists them
    derive.minimize(loss, wrt=[...])      the same for your own loss; also gradient, hessian and newton
    derive.start(formula)                 your own derivation, line by line
    derive.verify(claim, given=[...])     proved, tested, refuted or unknown
    derive.function(formula)              a NumPy function; verify_code and latexify go the other way
    derive.check("notes.md")              finds the wrong line in lecture notes

Formulas are LaTeX or SymPy expressions. Each name is imported when it is first used, so `import derive` is instant.

>>> import derive
>>> derive.verify(r"\sum_i (x_i - \bar x) = 0").status
'proved'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.catalogue import topic as topic
    from derive.catalogue import topics as topics
    from derive.codegen import function as function
    from derive.codegen import latexify as latexify
    from derive.codegen import verify_code as verify_code
    from derive.derivation import Derivation as Derivation
    from derive.errors import Disagreement as Disagreement
    from derive.errors import InputError as InputError
    from derive.examples import gradient_descent as gradient_descent
    from derive.examples import newton as newton
    from derive.kernel import Verdict as Verdict
    from derive.notes import check as check
    from derive.rules import NotProved as NotProved
    from derive.rules import NoUniqueMinimum as NoUniqueMinimum
    from derive.rules import gradient as gradient
    from derive.rules import hessian as hessian
    from derive.rules import minimize as minimize
    from derive.rules import start as start
    from derive.verification import verify as verify

_NAMES = {
    "catalogue": ("topic", "topics"),
    "codegen": ("function", "latexify", "verify_code"),
    "derivation": ("Derivation",),
    "errors": ("Disagreement", "InputError"),
    "examples": ("gradient_descent", "newton"),
    "kernel": ("Verdict",),
    "notes": ("check",),
    "rules": ("NotProved", "NoUniqueMinimum", "gradient", "hessian", "minimize", "start"),
    "verification": ("verify",),
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "testing":
        return import_module("derive.testing")
    if name not in _HOMES:
        raise AttributeError(f"derive has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"derive.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "testing"]
