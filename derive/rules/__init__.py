"""Named rewrites, and the strategies that chain them into derivations. They propose; only the kernel judges."""

from derive.rules.draft import Draft, start
from derive.rules.proof import NotProved
from derive.rules.strategies.degenerate import NoUniqueMinimum
from derive.rules.tasks import descent_update, gradient, hessian, minimize, newton_update

__all__ = [
    "Draft",
    "NoUniqueMinimum",
    "NotProved",
    "descent_update",
    "gradient",
    "hessian",
    "minimize",
    "newton_update",
    "start",
]
