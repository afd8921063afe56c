"""The examples that belong to one topic of the course: particular functions, starts and data, and what they show."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

import numeric
from derive import terms as t
from derive.catalogue import topic
from derive.derivation import Derivation
from derive.errors import Disagreement
from derive.examples import fits, plots
from derive.examples.drawing import course_points
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.numerals import exact, fixed, rounded
from derive.examples.page import Page, name_of_loss
from derive.examples.results import inputs_of
from derive.examples.runs import figures, iterate, with_step_size
from derive.examples.sample import Sample, flat
from derive.examples.traces import iterates_table, located, write_trace
from derive.options import Options
from derive.rules import newton_update
from derive.steps import Figure, Panel, Section, Series, Table, phrase
from derive.terms import Relation, Sym


def with_course_examples(derivation: Derivation) -> Derivation:
    """A user's derivation may have the name of a topic, but not its title."""
    is_topic = derivation.title == phrase(f"topic.{derivation.name}.title")
    return _EXAMPLES[derivation.name](derivation) if is_topic and derivation.name in _EXAMPLES else derivation


@lru_cache(maxsize=1)
def _line(options: Options) -> fits.Line:
    """The function that the course derives for a line, in this notation. Two topics run it."""
    line = topic("line-elimination", **vars(options))
    names = [parameter.name for parameter in line.parameters]
    return fits.Line(inputs_of(line), line.function(), (names.index(options.slope), names.index(options.intercept)))


def _outliers(derivation: Derivation) -> Derivation:
    page, line = Page("course.outliers.title"), _line(derivation.options)
    x, y = numeric.datasets.outliers()
    moved = np.abs(y - np.polyval(np.polyfit(x, y, 1), x)) > 5
    compared = [
        line.on(phrase("course.outliers.without"), numeric.datasets.Data(x[~moved], y[~moved])),
        line.on(phrase("course.outliers.with"), numeric.datasets.Data(x, y)),
    ]
    clean, spoilt = ([each.formula[at] for at in line.order] for each in compared)
    page.say("course.outliers.data", places=tuple(t.num(int(at)) for at in x[moved]), height=t.num(int(y[moved][0])))
    page.write(fits.table(compared, phrase("crosscheck.function")))
    page.say("course.outliers.moved", before=fixed(clean[1], 1), after=fixed(spoilt[1], 1))
    ends = x[[0, -1]]
    layers = (
        Series("points", plots.paired(x[~moved], y[~moved])),
        Series("points", plots.paired(x[moved], y[moved]), accent=2, marks=("", phrase("course.outliers.outliers"))),
        Series("line", plots.paired(ends, np.polyval(clean, ends)), phrase("course.outliers.without"), 1),
        Series("line", plots.paired(ends, np.polyval(spoilt, ends)), phrase("course.outliers.with"), 2, dashed=True),
    )
    whole = Panel(layers, Sym("x"), Sym("y"), phrase("course.outliers.whole"))
    unlabelled = tuple(replace(layer, label=None, marks=()) for layer in layers)
    close = Panel(unlabelled, Sym("x"), Sym("y"), phrase("course.outliers.close"), (-1, 25), (0, 10))
    page.write(Figure("two-fits", phrase("course.outliers.caption"), (whole, close)))
    return derivation.followed_by(page.done())


def _square_root(derivation: Derivation) -> Derivation:
    page = Page("course.root.title")
    (constant,) = Inputs.of(derivation, [derivation.loss], without=derivation.parameters).symbols
    land = Landscape(derivation, Sample({constant: exact(2), derivation.parameters[0]: exact(4)}, derivation.context))
    trace = iterate(land)
    _expect(derivation, trace.converged and abs(trace.iterates[-1] - np.sqrt(2)) < 1e-14, trace)
    page.say("course.root.opening", constant=Relation(constant, "=", t.num(2)), at=located(land, land.start))
    write_trace(page, land, trace)
    page.say("course.root.doubling")
    page.write(*figures(land, trace))
    return derivation.followed_by(page.done())


def _descent(derivation: Derivation) -> Derivation:
    page = Page("course.descent.title")
    inputs = Inputs.of(derivation, [derivation.loss], without=derivation.parameters)
    sample = Sample(course_points(inputs), derivation.context).at(derivation.parameters, [-2, 0])
    land = Landscape(derivation, sample)
    page.say("course.descent.opening", matrix=inputs.predictors[0])
    land, _ = with_step_size(page, land, share=0.9)
    trace = iterate(land)
    newton = numeric.newton_minimum(land.value, land.gradient, land.hessian, land.start)
    _expect(derivation, trace.converged and np.allclose(trace.iterates[-1], newton.iterates[1]), trace)
    fits.by_loss("", land, np.ravel(newton.iterates[1]).tolist())
    page.say("run.start", at=located(land, land.start))
    page.write(iterates_table(land, trace, [0, 1, 2, 3, 4, 10, 30, 100, 300], digits=6))
    page.say("course.descent.slow", at=located(land, newton.iterates[1]))
    paths = [(phrase("plot.descent"), trace), (phrase("course.descent.newton"), newton)]
    page.write(plots.contours(land, paths, "course.descent.caption"))
    return derivation.followed_by(page.done())


def _pitfalls(derivation: Derivation) -> Derivation:
    """Each of the last three pitfalls has its example at the end of its own section."""
    runs = (_saddle(derivation), _overshoot(derivation), _cancellation(derivation))
    kept, last = derivation.sections[:-3], derivation.sections[-3:]
    extended = [replace(old, blocks=(*old.blocks, *new.blocks)) for old, new in zip(last, runs, strict=True)]
    return replace(derivation, sections=(*kept, *extended))


def _minimising(derivation: Derivation, name: str, start: list[Fraction]) -> Landscape:
    """Newton's method on the function of this name, as the topic defines it."""
    (definition,) = [each for each in derivation.context.definitions if each.name == name]
    assert isinstance(definition.head, t.Apply)
    method = newton_update(f"{definition.head.latex()} = {definition.body.latex()}", minimize=True)
    return Landscape(method, Sample({}, method.context).at(method.parameters, start))


def _saddle(derivation: Derivation) -> Section:
    page, land = Page("run.title"), _minimising(derivation, "f", [Fraction(2), Fraction(1)])
    trace = iterate(land)
    _expect(derivation, trace.kind is numeric.Stationary.SADDLE, trace)
    page.say("run.start", at=located(land, land.start))
    write_trace(page, land, trace)
    return page.done()


def _overshoot(derivation: Derivation) -> Section:
    page, land = Page("run.title"), _minimising(derivation, "h", [Fraction(11, 10)])
    trace = iterate(land)
    _expect(derivation, trace.ending is numeric.Ending.DIVERGED, trace)
    page.say("run.start", at=located(land, land.start))
    page.write(iterates_table(land, trace, range(6), digits=6))
    page.say("course.pitfalls.diverged", name=name_of_loss(land.derivation))
    page.write(*figures(land, trace))
    return page.done()


def _cancellation(derivation: Derivation) -> Section:
    """How many digits the inverse keeps depends on the machine, so the notes give a bound that is checked here."""
    page, line = Page("run.title"), _line(derivation.options)
    data = numeric.datasets.large_offset()
    referee = numeric.exact_solve(*data)
    design = np.column_stack([data.x, np.ones(len(data.x))])
    inverse = numeric.comparison.measure(
        "inverse", lambda: np.linalg.inv(design.T @ design) @ design.T @ data.y, referee
    )
    slopes = [(inverse.coefficients or [np.nan])[0], flat(line.function(x=data.x, y=data.y))[line.order[0]]]
    lost, kept = (numeric.correct_digits(slope, referee.coefficients[0]) for slope in slopes)
    few, many = 8, 12
    _expect(derivation, lost < few and kept >= many, f"the inverse kept {lost:.1f} digits, the centred sums {kept:.1f}")
    page.say("course.pitfalls.offset", slope=rounded(referee.coefficients[0], 12))
    rows = (
        (phrase("course.pitfalls.inverse"), phrase("course.pitfalls.fewer", count=few)),
        (phrase("course.pitfalls.centred"), phrase("course.pitfalls.at-least", count=many)),
    )
    page.write(Table(None, (phrase("course.pitfalls.method"), phrase("course.pitfalls.digits")), rows))
    page.say("course.pitfalls.machine", condition=t.power(t.num(10), round(2 * np.log10(referee.condition_number))))
    return page.done()


def _expect(derivation: Derivation, as_said: object, found: object) -> None:
    if not as_said:
        raise Disagreement(f"{derivation.name}: the example does not go as the notes say\n{found}")


_EXAMPLES: dict[str, Callable[[Derivation], Derivation]] = {
    "outliers": _outliers,
    "newton-root": _square_root,
    "gradient-descent": _descent,
    "pitfalls": _pitfalls,
}
