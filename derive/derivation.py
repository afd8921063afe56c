"""A finished derivation: its lines, what it assumed and what it found. Wording and layout are left to `render`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from derive.errors import InputError
from derive.options import Options
from derive.steps import Block, Phrase, Section, Step
from derive.terms import Context, Definition, Relation, Sym, Term, python_name
from derive.terms.display import Displayed
from derive.terms.names import GREEK

if TYPE_CHECKING:
    from derive.codegen import Function

Kind = Literal["minimum", "gradient", "hessian", "newton-root", "newton-minimum", "descent", "argument"]
"""What the results are: the minimiser, derivatives, the next iterate of a method, or whatever the lines arrive at."""
_FUNCTION_NAMES = {"minimum": "fit", "newton-root": "step", "newton-minimum": "step", "descent": "step"}


@dataclass(frozen=True, repr=False)
class Result(Displayed):
    """One thing found. `term` is its compact form, which may use the definitions of `context`."""

    term: Term
    context: Context

    @property
    def expr(self) -> Any:
        """As a SymPy expression that stands alone: definitions and other results are put in."""
        from derive.bridge import to_sympy
        from derive.kernel import unfold

        return to_sympy(unfold(self.term, self.context))

    def latex(self) -> str:
        return self.term.latex()

    def __repr__(self) -> str:
        return repr(self.term)


class Results(Mapping[str, Result]):
    r"""By Python name; `\beta_0` finds `beta_0` too."""

    def __init__(self, found: Mapping[str, Result]) -> None:
        self._found = dict(found)

    def __getitem__(self, name: object) -> Result:
        written = name.name if isinstance(name, Sym) else str(name)
        spelled = python_name(written.translate({ord(letter): f"\\{word} " for word, letter in GREEK.items()}))
        if spelled not in self._found:
            raise KeyError(f"no result is named {name}; there are: {', '.join(self._found) or 'none'}")
        return self._found[spelled]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {result!r}" for name, result in self._found.items())


@dataclass(frozen=True)
class System:
    """The normal equations `matrix · unknowns = right`, for carrying a derivation through on numbers."""

    matrix: Term
    unknowns: Term
    right: Term


@dataclass(frozen=True, repr=False)
class Derivation:
    """Proved steps with the text between them.

    `result["w"]` is one result, `function()` computes them all from data, and `latex()`, `markdown()`, `html()` and
    `save(path)` write the notes.

    `results` pairs each name with its formula. Under a symbol, the formula is that symbol's value and may use the other
    results; under a string it is something else, such as the derivative by that parameter or its next iterate.
    `context` holds the declarations and the names introduced on the way, and `conditions` what was assumed beyond them.

    `loss` is the formula that the derivation is about. `gradient` and `hessian` are its derivatives by `parameters`,
    stacked in their order where there are several, and `update` is the next iterate, stacked likewise.
    `model` is the fitted value for point i, or the vector of them, and `response` what it is compared with.
    `options` are the choices that it was made with; those given when it is printed go over them.
    """

    name: str
    title: Phrase
    sections: tuple[Section, ...]
    kind: Kind = "argument"
    context: Context = Context()  # noqa: RUF009  (it is frozen)
    results: tuple[tuple[Sym | str, Term], ...] = ()
    conditions: tuple[Relation, ...] = ()
    loss: Term | None = None
    parameters: tuple[Sym, ...] = ()
    gradient: Term | None = None
    hessian: Term | None = None
    update: Term | None = None
    system: System | None = None
    model: Term | None = None
    response: Term | None = None
    step_size: Sym | None = None
    options: Options = Options()  # noqa: RUF009

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(block for section in self.sections for block in section.blocks)

    @property
    def steps(self) -> tuple[Step, ...]:
        """Each line that the kernel judged, with its `rule` and `verdict`."""
        return tuple(block for block in self.blocks if isinstance(block, Step))

    @property
    def result(self) -> Results:
        """The results by name. Each has `.expr`, a SymPy expression, and `.latex()`."""
        solved = [Definition(key, term) for key, term in self.results if isinstance(key, Sym)]
        context = self.context.defining(*solved)
        return Results(
            {
                python_name(key.name) if isinstance(key, Sym) else key: Result(term, context)
                for key, term in self.results
            }
        )

    def function(self) -> Function:
        """The results as one NumPy function. It takes its arguments by name and returns a named tuple."""
        from derive.codegen import compile_function

        if not self.results:
            raise InputError(f"{self.name} arrives at no formula that a function could compute")
        name = _FUNCTION_NAMES.get(self.kind, self.name.replace("-", "_"))
        return compile_function(dict(self.results), self.context, conditions=self.conditions, name=name)

    def followed_by(self, *sections: Section) -> Derivation:
        """This derivation with further sections, such as a worked example."""
        return replace(self, sections=(*self.sections, *sections))

    def example(self, data: object = None, /, **values: object) -> Derivation:
        """With a worked example in exact fractions: on points such as [(1, 1), (2, 3)], a table, or named values."""
        from derive.examples import with_example

        return with_example(self, data, **values)

    def exercise(self, seed: int = 0) -> Derivation:
        """With an exercise drawn from the seed, and its solution on a page of its own."""
        from derive.examples import with_exercise

        return with_exercise(self, seed)

    def latex(self, **options: Any) -> str:
        """A fragment to `\\input`. Options are those of `derive.options.Options`, such as `lang="ko"`."""
        from derive.render import documents

        return documents.latex(self, **options)

    def markdown(self, **options: Any) -> str:
        from derive.render import documents

        return documents.markdown(self, **options)

    def html(self, **options: Any) -> str:
        """One page that needs no network."""
        from derive.render import documents

        return documents.html(self, **options)

    def save(self, path: str | Path, **options: Any) -> Path:
        """Writes the notes in the format that the suffix names: .tex, .md, .html or .pdf."""
        from derive.render import documents

        return documents.save(self, path, **options)

    def __repr__(self) -> str:
        from derive.render import documents

        return documents.text(self)

    def _repr_markdown_(self) -> str:
        return self.markdown()
