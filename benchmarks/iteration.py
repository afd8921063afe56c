"""Newton's method from a formula to its root, and the numerical sections of the course."""

from collections.abc import Iterator

import sympy

import derive
from benchmarks.timing import Row, best, command
from derive.examples import accompanied


def measure() -> Iterator[Row]:
    x, y = sympy.symbols("x y")
    valley = (1 - x) ** 2 + 100 * (y - x**2) ** 2

    def uncached(*problem: object) -> None:
        sympy.core.cache.clear_cache()
        sympy.nsolve(*problem)

    # nsolve only finds the point; derive.newton also derives and proves the update, and draws the run.
    yield Row(
        "derive and run Newton on cos x = x",
        best(lambda: derive.newton(r"\cos x = x", start=1)),
        "sympy.nsolve, which only runs",
        best(lambda: uncached(sympy.cos(x) - x, x, 1)),
        goal_seconds=1,
    )
    yield Row(
        "derive and run Newton on Rosenbrock's valley",
        best(lambda: derive.newton(valley, start=[-1.2, 1], minimize=True)),
        goal_seconds=1,
    )
    yield Row("derive newton, whole process", command("newton", "x^2 - 2", "--start", "3"))

    course = [derive.topic(name) for name in derive.topics()]
    line = derive.topic("line")
    yield Row("a worked example of the line, five points", best(line.example))
    yield Row("an exercise on the line", best(lambda: line.exercise(1)))
    yield Row("examples and cross-checks of all topics", best(lambda: list(map(accompanied, course)), repeats=2))
