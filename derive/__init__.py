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
from typing import Any

_HOMES = {
    "Derivation": "derivation",
    "InputError": "errors",
    "NoUniqueMinimum": "rules",
    "NotProved": "rules",
    "Verdict": "kernel",
    "check": "notes",
    "function": "codegen",
    "gradient_descent": "examples",
    "newton": "examples",
    "gradient": "rules",
    "hessian": "rules",
    "minimize": "rules",
    "start": "rules",
    "topic": "catalogue",
    "topics": "catalogue",
    "latexify": "codegen",
    "verify": "verification",
    "verify_code": "codegen",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"derive has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"derive.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
