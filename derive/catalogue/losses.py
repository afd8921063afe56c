"""The course's two losses, of a line and of a matrix model, spelled in the lecturer's notation."""

from collections.abc import Sequence

from derive import terms as t
from derive.options import Options
from derive.reader import Formula, read_formula
from derive.rules.proof import Proof
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import state
from derive.steps import Value, phrase
from derive.terms import Sym, Term

_SCALES = {"sum": "", "mean": r"\frac{1}{N}", "half-mean": r"\frac{1}{2N}"}


def datum(letter: str, options: Options, index: str = "i") -> str:
    return f"{letter}_{index}" if options.index == "sub" else f"{letter}^{{({index})}}"


def line_loss(options: Options, intercept: bool = True) -> Formula:
    names = options.names if intercept else (options.slope,)
    model = [f"{name} {datum('x', options)}" if name == options.slope else name for name in names]
    squares = rf"\sum_{{i=1}}^{{{options.count}}} ({datum('y', options)} - {' - '.join(model)})^2"
    return read_formula(f"{_scale(options)} {squares}", variables=names)


def matrix_loss(options: Options, squares: str = r"\|y - X @\|^2", given: Sequence[str] = ()) -> Formula:
    """`@` stands for the vector of parameters, and `#` for the number of points."""
    stem = options.slope.partition("_")[0]
    vector = (
        stem if stem in (r"\beta", r"\theta") or (stem != options.slope and stem.islower() and stem != "p") else "w"
    )
    whole = f"({squares})" if " + " in squares and options.loss != "sum" else squares
    shapes = [r"X \in \mathbb{R}^{# \times p}", r"y \in \mathbb{R}^{#}", r"@ \in \mathbb{R}^{p}"]
    loss, *declared = [
        text.replace("@", f"{vector} ").replace("#", options.count)
        for text in (_scale(options) + whole, *shapes, *given)
    ]
    return read_formula(loss, declared, variables=[vector])


def minimiser(loss: Formula) -> dict[Sym, Term]:
    """The result of an earlier topic, derived again for a later one to start from."""
    proof = Proof("", phrase(""), Options())
    return least_squares(proof, state(proof, loss), "elimination")


def _scale(options: Options) -> str:
    return _SCALES[options.loss].replace("N", options.count)


def captions(loss: Formula) -> dict[str, Value]:
    """What the opening of a line's topic speaks of: the points, their number, the fitted value and its parameters."""
    y, x = dict.fromkeys(part for part in loss.term.walk() if isinstance(part, t.Entry))
    residual = next(part for part in loss.term.walk() if isinstance(part, t.Add))
    model = t.add(*map(t.neg, residual.terms[1:]))
    return {"x": x, "y": y, "count": t.count(x.base.shape.rows), "model": model, "parameters": loss.variables}
