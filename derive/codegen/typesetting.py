"""A Python function as LaTeX, through latexify-py.

latexify lays out the lines, cases and comparisons. It knows no shapes, so it would misprint `(a * b).sum()` or `X.T`:
each formula is therefore read as a term and set by our own printer, and what cannot be read is refused.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from derive import terms as t
from derive.bridge.spelling import term_name
from derive.codegen.reading import library
from derive.codegen.reading.arrays import Array, Mismatch, TooFewAxes, array_of, number
from derive.codegen.reading.interpreter import Interpreter
from derive.codegen.reading.source import Source, Unsupported, source_of
from derive.errors import InputError
from derive.terms import Dim, Sym, Term

_DATA = re.compile(r"[xy]s?(\d*|_(?!bar|mean).*)")
_MATRIX = re.compile(r"[A-MO-Z]\d?|Sigma|Phi|Omega|Gamma")
_MOST_GUESSES = 200


class Latex(str):
    """LaTeX source, which a notebook shows typeset."""

    def _repr_latex_(self) -> str:
        return rf"$$\displaystyle {self}$$"


def latexify(function: Any) -> Latex:
    r"""The LaTeX of a Python function, with NumPy's idioms and names such as `x_bar` and `beta_0` as mathematics.

    A capital letter is taken for a matrix, and other shapes are found from their use. Raises `InputError` for what
    cannot be printed correctly, and on a Python for which latexify-py does not exist.
    """
    if hasattr(function, "latex"):
        return Latex(function.latex())
    source = source_of(function)
    guess = _Guess(source)
    for _ in range(_MOST_GUESSES):
        try:
            page = Page(source, guess.arguments())
        except TooFewAxes as error:
            if not guess.promote(error.array.cell.free, error.needed):
                raise
        except Mismatch as error:
            if not guess.unite(*error.sizes):
                raise
        else:
            if not guess.promote(page.spread(), 1):
                guess.christen(page.sizes)
                return Page(source, guess.arguments(), bare=guess.is_open()).latex()
    raise Unsupported(f"the shapes in {source.name} could not be worked out")


class _Guess:
    """The sizes of each parameter's axes, as far as the code has shown them."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.sizes: dict[str, list[Dim]] = {name: [] for name in source.parameters}
        self.symbols = _symbols(source.parameters)
        for name in filter(_MATRIX.fullmatch, source.parameters):
            self._grow(name, 2)

    def arguments(self) -> dict[str, Array]:
        shapes = {name: t.Shape(*[*sizes, t.ONE, t.ONE][:2]) for name, sizes in self.sizes.items()}
        return {name: array_of(Sym(self.symbols[name], shapes[name]), len(self.sizes[name])) for name in shapes}

    def promote(self, symbols: frozenset[Sym], axes: int) -> bool:
        """Gives more axes to the data among these symbols or, if there is none, to all of them."""
        names = {symbol.name for symbol in symbols}
        short = [name for name, sizes in self.sizes.items() if self.symbols[name] in names and len(sizes) < axes]
        for name in list(filter(_DATA.fullmatch, short)) or short:
            self._grow(name, axes)
        return bool(short)

    def unite(self, left: Dim, right: Dim) -> bool:
        for unknown, other in ((right, left), (left, right)):
            if len(unknown.letters) == 1 and unknown.letters[0][0] == "?" and unknown.letters[0] not in other.letters:
                self._rename(unknown.letters[0], Dim(other.letters, other.constant - unknown.constant))
                return True
        return False

    def christen(self, wishes: Mapping[str, str]) -> None:
        """Each size gets the name that the code gives it, or else a letter that the code does not use."""
        used = {node.id for line in self.source.body for node in ast.walk(line) if isinstance(node, ast.Name)}
        spare = (
            letter
            for letter in ["n", "p", "q", "m", *[f"n_{k}" for k in range(1, 99)]]
            if letter not in {*used, *self.sizes}
        )
        by_data = sorted(self.sizes, key=lambda name: not _DATA.fullmatch(name.lower()))
        for letter in dict.fromkeys(each for name in by_data for size in self.sizes[name] for each in size.letters):
            if letter[0] == "?":
                self._rename(letter, Dim.of(wishes.get(letter) or next(spare)))

    def is_open(self) -> bool:
        """Whether a parameter that is taken for a number might as well be data, in which case no index is shown."""
        return any(not sizes and name not in self.source.defaults for name, sizes in self.sizes.items())

    def _grow(self, name: str, axes: int) -> None:
        self.sizes[name] += [Dim.of(f"?{name} {axis}") for axis in range(len(self.sizes[name]), axes)]

    def _rename(self, letter: str, size: Dim) -> None:
        for sizes in self.sizes.values():
            for axis, old in enumerate(sizes):
                if letter in old.letters:
                    sizes[axis] = Dim.total(
                        [Dim(tuple(each for each in old.letters if each != letter), old.constant), size]
                    )


def _symbols(names: Sequence[str]) -> dict[str, str]:
    spelled: dict[str, str] = {}
    for name in names:
        spelled[name] = _spelled(name, {Sym(other) for other in spelled.values()})
    return spelled


def _spelled(name: str, taken: frozenset[Sym] | set[Sym]) -> str:
    """A name that is assigned a second time gets a prime, as x = x − x̄ would be false."""
    letters, squared = name.strip("_").removesuffix("_squared") or "v", name.endswith("_squared")
    spelled = term_name(letters)
    if not name.isascii() and not spelled.isascii():
        spelled = rf"\text{{{name.replace('_', ' ')}}}"
    elif (spelled.startswith(r"\mathrm") and "_" in letters) or "__" in letters or (squared and "_" in spelled):
        spelled = r"\mathrm{" + name.replace("_", r"\_") + "}"
    else:
        spelled = re.sub(r"(?<=[{,])([a-z]{3,})(?=[},]*$)", r"\\mathrm{\1}", spelled) if "_" in spelled else spelled
        spelled += "^2" * squared
    while Sym(spelled) in taken:
        spelled += "'"
    return spelled


class Page(Interpreter):
    """Reads a function line by line, keeping its variables' names. With `bare`, data is shown without an index."""

    def __init__(self, source: Source, arguments: Mapping[str, Array], *, bare: bool = False) -> None:
        self.head = [argument.whole or argument.cell for argument in arguments.values()]
        letters = {Sym(letter) for term in self.head for size in term.shape for letter in size.letters}
        super().__init__(source, arguments, {Sym(symbol.name) for term in self.head for symbol in term.free} | letters)
        self.bare, self.page = bare, source
        self.sizes: dict[str, str] = {}
        self.terms: list[Term] = []
        body = list(source.body)
        while body and not isinstance(body[0], ast.Return | ast.If):
            self.execute(body.pop(0))
        self.ending = self._ending(body)

    def latex(self) -> Latex:
        lines = [self._shown(line.head, line.body) for line in self.definitions]
        return laid_out(self.page.name, self.head, lines, self.ending, self._shown(*self.terms))

    def spread(self) -> frozenset[Sym]:
        """The numbers that may be vectors: those added to one, and those named like data that stand beside some."""
        parts = [part for term in (*self.terms, *[line.body for line in self.definitions]) for part in term.walk()]
        scaled = [part.factors for part in parts if isinstance(part, t.Mul) and isinstance(part.factors[-1], t.Ones)]
        beside = [part.body for part in parts if isinstance(part, t.Binder)]
        beside += [line.body for line in self.definitions if isinstance(line.head, t.Entry)]
        data = {symbol for body in beside for symbol in body.free if _DATA.fullmatch(t.python_name(symbol.name))}
        return frozenset(data | {factors[-2] for factors in scaled if isinstance(factors[-2], Sym)})

    def assign(self, target: ast.expr, value: object) -> None:
        if isinstance(target, ast.Name) and isinstance(value, Array) and not self._depth:
            if isinstance(value.whole, Sym):
                self.sizes.setdefault(value.whole.name, _spelled(target.id, self.taken))
            else:
                symbol = self.define(_spelled(target.id, self.taken), value)
                value = replace(array_of(symbol, len(value.sizes)), memory=value.memory)
        super().assign(target, value)

    def define(self, name: str, array: Array) -> Sym:
        symbol = super().define(name, array)
        if _is_better_whole(array):
            body = self.whole(array)
            if isinstance(body, t.Mean) and body.latex() == symbol.latex():
                body = _as_sum(body)
            self.definitions[-1] = t.Definition(symbol, body)
        return symbol

    def outer(self, name: str) -> object:
        value = super().outer(name)
        is_named_number = isinstance(value, Array) and not isinstance(value.cell, t.Const)
        return number(Sym(_spelled(name, self.taken))) if is_named_number else value

    def call(self, node: ast.Call) -> object:
        """A function of numbers that the library lacks is shown by its name."""
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        is_method = isinstance(node.func, ast.Attribute) and isinstance(self.value(node.func.value), Array)
        if not is_method and not node.keywords and _is_function_of_numbers(self.value(node.func)):
            arguments = [self.array(argument) for argument in node.args]
            if arguments and not any(argument.sizes for argument in arguments):
                return number(t.Apply(_spelled(name, set()), tuple(argument.cell for argument in arguments)))
        return super().call(node)

    def _ending(self, statements: Sequence[ast.stmt]) -> ast.stmt:
        match statements:
            case [ast.Return(ast.IfExp(test, then, otherwise)), *_]:
                return self._ending([ast.If(test, [ast.Return(then)], [ast.Return(otherwise)])])
            case [ast.Return(ast.Attribute(vector, "T")), *_] if len(self.array(vector).with_axes(1).sizes) == 1:
                # NumPy leaves a vector as it is, but the author means a row.
                self.terms.append(t.transpose(self.whole(self.array(vector))))
                return ast.Return(slot(len(self.terms) - 1))
            case [ast.Return(ast.expr() as value), *_]:
                return ast.Return(self._slots(self.value(value)))
            case [ast.If(test, then, otherwise), *rest]:
                return ast.If(self._test(test), [self._ending(then)], [self._ending([*otherwise, *rest])])
        raise Unsupported(f"{self.page.name} must end in a return, or in cases that are each one return")

    def _test(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.BoolOp(operator, parts):
                return ast.BoolOp(operator, list(map(self._test, parts)))
            case ast.Compare(left, signs, others):
                first, *rest = [self._slots(self.array(side)) for side in (left, *others)]
                return ast.Compare(first, signs, rest)
        raise Unsupported(f"the condition `{ast.unparse(node)}` cannot be read as a formula")

    def _slots(self, value: object) -> ast.expr:
        if isinstance(value, tuple):
            return ast.Tuple([self._slots(part) for part in value])
        array = library.as_array(self, value)
        self.terms.append(self.whole(array if _is_better_whole(array) else replace(array, whole=None)))
        return slot(len(self.terms) - 1)

    def _shown(self, *terms: Term) -> list[Term]:
        """A bar stands over one letter only, and no sum reuses a free index. Indices are hidden only if all can be."""
        parts = [part for term in terms for part in term.walk()]
        free = frozenset().union(*[term.free for term in terms])
        bare = self.bare and all(map(_needs_no_index, parts))

        def shown(term: Term) -> Term:
            if isinstance(term, t.Mean) and not (isinstance(term.body, t.Entry) and term.body.indices == (term.index,)):
                return shown(_as_sum(term))
            if isinstance(term, t.Sum) and term.index in free:
                index = t.fresh_index(free | {part for part in parts if isinstance(part, Sym)})
                term = replace(term, index=index, body=t.substitute(term.body, {term.index: index}))
            if bare and isinstance(term, t.Entry | t.Sum):
                term = replace(term, style="bare")
            return term.map(shown)

        return list(map(shown, terms))


def slot(at: int) -> ast.expr:
    """Stands for the term at this position."""
    return ast.Name(str(at))


def laid_out(
    name: str, parameters: Sequence[Term], lines: Sequence[Sequence[Term]], ending: ast.stmt, terms: Sequence[Term]
) -> Latex:
    try:
        from latexify.codegen import FunctionCodegen
    except ImportError:
        raise InputError("typesetting a function needs latexify-py, which exists only for Python below 3.14") from None
    terms = list(terms)

    def added(term: Term) -> str:
        terms.append(term)
        return str(len(terms) - 1)

    class Converter:
        def convert(self, key: str) -> tuple[str, bool]:
            return terms[int(key)].latex(), False

    arguments = ast.arguments([], [ast.arg(added(each)) for each in parameters], None, [], [], None, [])
    body = [ast.Assign([ast.Name(added(left))], ast.Name(added(right))) for left, right in lines]
    tree = ast.FunctionDef(added(Sym(_spelled(name, set()))), arguments, [ending], [])
    generator = FunctionCodegen()
    generator._identifier_converter = generator._expression_codegen._identifier_converter = Converter()
    if not lines:
        return Latex(generator.visit(tree))
    # latexify's array would set sums and fractions small and let its rows touch, so the lines are aligned instead.
    rows = [generator.visit(line).replace(" = ", " &= ", 1) for line in (*body, tree)]
    return Latex("\n".join([r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}"]))


def _needs_no_index(term: Term) -> bool:
    """Whether it is still plain what is meant, as in Σ(x − x̄)², when the index is left out."""
    if isinstance(term, t.Entry):
        return isinstance(term.base, Sym) and term.base.shape.cols == t.ONE and isinstance(term.indices[0], Sym)
    if not isinstance(term, t.Binder):
        return True
    data = [symbol for symbol in term.body.free if t.count(symbol.shape.rows) == term.upper]
    entries: list[Term] = [t.Entry(symbol, (term.index,)) for symbol in data]
    rest = t.substitute(term.body, dict.fromkeys(entries, t.UNITY))
    outer = {index for part in term.walk() if isinstance(part, t.Entry) for index in part.indices} & term.free
    return bool(data) and term.index not in rest.free and not outer


def _as_sum(mean: t.Mean) -> Term:
    return t.mul(t.Div(t.UNITY, mean.upper), t.Sum(mean.body, mean.index, mean.lower, mean.upper))


def _is_function_of_numbers(called: object) -> bool:
    module = getattr(called, "__module__", None) or ""
    return (
        callable(called) and called not in list(library.FUNCTIONS) and not module.startswith(("numpy", "scipy.linalg"))
    )


def _is_better_whole(array: Array) -> bool:
    """Data reads best entry by entry, and products of matrices as they are."""
    parts = list(array.whole.walk()) if array.whole else []
    is_clumsy = any(isinstance(part, t.Ones | t.Hadamard) for part in parts)
    is_data = all(isinstance(part.base, Sym) for part in array.cell.walk() if isinstance(part, t.Entry))
    return bool(parts) and not (len(array.sizes) == 1 and is_clumsy and is_data)
