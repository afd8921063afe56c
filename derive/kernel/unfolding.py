"""Puts definitions in and takes derivatives, so that the rest of the kernel sees neither.

What acts entry by entry on a vector (exp, ⊙, diag, a name defined as ŷ_i) becomes a sum over unit vectors.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.calculus import derivative, over_entries
from derive.kernel.limits import MAX_NODES, Undecidable
from derive.terms import ONE, SCALAR, Context, Definition, Misfit, Relation, Sym, Term, mul, transpose

Held = frozenset[Term]
"""Names that stand for themselves for now: a function's parameters, a sum's index, a derivative's variable."""


class Unfolding:
    def __init__(self, context: Context) -> None:
        self.values = {
            d.head: d for d in context.definitions if not isinstance(d.head, t.Apply) and not parameters_of(d)
        }
        self.indexed = {d.head.base: d for d in context.definitions if isinstance(d.head, t.Entry) and parameters_of(d)}
        self.functions = {d.name: d for d in context.definitions if isinstance(d.head, t.Apply)}
        self.loose = frozenset().union(*[d.body.free - set(parameters_of(d)) for d in context.definitions])
        self.defined = {definition.name for definition in context.definitions}
        self.known: dict[tuple[Term, Held], Term] = {}
        self.sizes: dict[Term, int] = {}
        self.open: list[Definition] = []
        self.names: dict[Term, Term] = {}
        """What each defined name came to, for showing conditions in the author's words."""

    def relation(self, relation: Relation) -> Relation:
        left, right = self(relation.left), self(relation.right)
        if left == t.NOUGHT:
            left = t.zero(right.shape)
        if right == t.NOUGHT:
            right = t.zero(left.shape)
        if left.shape != right.shape:
            raise Misfit(f"the left side is {_described(left)} and the right side is {_described(right)}")
        return Relation(left, relation.sign, right)

    def facts(self, facts: Iterable[Relation]) -> list[Relation]:
        """Unfolded, and in the one spelling that the rest of the kernel knows each kind by."""
        try:
            return [plain for fact in facts for plain in _respelled(self.relation(fact))]
        except Misfit as error:
            raise Undecidable(f"the shapes in a declaration do not fit: {error}") from None

    def __call__(self, term: Term, held: Held = frozenset()) -> Term:
        if isinstance(term, t.Num) or (isinstance(term, Sym) and term.name not in self.defined):
            return term
        unfolded = self.known.get((term, held))
        if unfolded is None:
            _ = term.shape
            unfolded = self.known[term, held] = self._rule(term, held)
            if unfolded is not term and self._size(unfolded) > MAX_NODES:
                raise TooLarge(f"written out, the formula has more than {MAX_NODES:,} parts")
        return unfolded

    def _size(self, term: Term) -> int:
        if term not in self.sizes:
            self.sizes[term] = 1 + sum(map(self._size, term.parts))
        return self.sizes[term]

    def _rule(self, term: Term, held: Held) -> Term:
        match term:
            case Sym() | t.Entry() if term in held:
                return term
            case t.Entry(base, indices) if base in self.indexed and base not in held:
                return self._entry(self.indexed[base], tuple(self(index, held) for index in indices), held)
            case Sym() | t.Entry() if term in self.values:
                body = self._body(self.values[term], held)
                if body.shape != term.shape:
                    raise Misfit(f"{term} is {_described(term)} but is defined as {_described(body)}")
                self.names.setdefault(body, term)
                return body
            case t.Entry(t.Call(name, vector), indices) if name in t.ELEMENTARY:
                return self(t.Call(name, t.Entry(vector, indices)), held)
            case t.Entry(t.Apply(name, (vector,)) as call, indices) if self._acts_on_entries(name, vector):
                return self(replace(call, args=(t.Entry(vector, indices),), result=SCALAR), held)
            case Sym() if term in self.indexed:
                return self._whole(term, held)
            case Sym(name) if name in self.functions and term.shape == self.functions[name].body.shape:
                return self(self._body(self.functions[name], held), held)
            case t.Apply(name) if name in self.functions:
                return self._application(term, self.functions[name], held)
            case t.Derivative(body, variable):
                return self._derivative(body, variable, held)
            case t.Binder(body, index):
                if index in self.loose or index in self.values or index.name in self.functions:
                    renamed = t.fresh_index(body.free | self.loose | set(map(Sym, self.defined)))
                    term = replace(term, body=t.substitute(body, {index: renamed}), index=renamed)
            case t.Pow(base, exponent) if base.shape != SCALAR and (t.number_in(exponent) or 0) % 1:
                raise Undecidable(f"the kernel knows no roots of matrices: give {term} a name, and declare its square")
            case t.Pow(t.Const("e"), exponent):
                return self(t.Call("exp", exponent), held)
            case t.Call(name, arg) if name in t.ELEMENTARY and arg.shape != SCALAR:
                return self._entrywise(term, lambda k, unit: mul(t.Call(name, t.Entry(arg, (k,))), unit), held)
            case t.Call("diag", arg):
                return self._entrywise(arg, lambda k, unit: mul(t.Entry(arg, (k,)), unit, transpose(unit)), held)
            case t.Hadamard(a, b):
                return self._entrywise(term, lambda k, unit: mul(t.Entry(a, (k,)), t.Entry(b, (k,)), unit), held)
        # Keeping an unchanged term keeps its cached hash, shape and symbols.
        if [self(part, held) for part in term.parts] == list(term.parts):
            return term
        return term.map(lambda part: self(part, held))

    def _entrywise(self, vector: Term, summand: Callable[[Sym, Term], Term], held: Held) -> Term:
        if vector.shape.cols != ONE or vector.shape == SCALAR:
            raise Undecidable(f"{vector} acts on each entry, which the kernel follows for column vectors only")
        return self(over_entries(vector.shape.rows, vector.free, summand), held)

    def _body(self, definition: Definition, held: Held) -> Term:
        if definition in self.open:
            raise Undecidable(f"{definition.head} is defined in terms of itself")
        self.open.append(definition)
        try:
            return self(definition.body, held.union(parameters_of(definition)))
        finally:
            self.open.pop()

    def _entry(self, definition: Definition, indices: tuple[Term, ...], held: Held) -> Term:
        parameters = parameters_of(definition)
        if len(indices) != len(parameters):
            return t.Entry(self._whole(definition.head.parts[0], held), indices)
        return t.substitute(self._body(definition, held), dict(zip(parameters, indices, strict=True)))

    def _whole(self, name: Term, held: Held) -> Term:
        rows, cols = name.shape

        def row(j: Sym) -> Term:
            if len(parameters_of(self.indexed[name])) == 1:
                return transpose(t.Entry(name, (j,)))
            return over_entries(cols, frozenset({j}), lambda k, unit: mul(t.Entry(name, (j, k)), transpose(unit)))

        return self(over_entries(rows, name.free, lambda j, unit: mul(unit, row(j))), held)

    def _acts_on_entries(self, function: str, argument: Term) -> bool:
        """Whether a function that was defined on a number is given a vector."""
        shapes = [p.shape for p in parameters_of(self.functions[function])] if function in self.functions else []
        return shapes == [SCALAR] and argument.shape.cols == ONE != argument.shape.rows

    def _application(self, call: t.Apply, definition: Definition, held: Held) -> Term:
        parameters = parameters_of(definition)
        if len(call.args) != len(parameters) or (call.primes and len(parameters) != 1):
            raise Undecidable(f"{call} does not match the definition of {definition.head}")
        if [p.shape for p in parameters] != [arg.shape for arg in call.args]:
            if self._acts_on_entries(call.name, call.args[0]):
                vector = call.args[0]
                return self._entrywise(
                    vector, lambda k, unit: mul(replace(call, args=(t.Entry(vector, (k,)),), result=SCALAR), unit), held
                )
            raise Misfit(f"{call} has arguments of other shapes than {definition.head}")
        body = self._body(definition, held)
        for _ in range(call.primes):
            body = t.Where(derivative(body, parameters[0]), body)
        return t.substitute(body, {p: self(arg, held) for p, arg in zip(parameters, call.args, strict=True)})

    def _derivative(self, body: Term, variable: Term, held: Held) -> Term:
        symbol = symbol_of(variable)
        inner = self(body, held | {symbol})
        if symbol not in inner.free:
            if isinstance(symbol_of(body), Sym) and inner == body:
                raise Undecidable(f"nothing says how {body} depends on {variable}", rf"{body.latex()} := \dots")
            if self(symbol, held) != symbol and inner.free:
                raise Undecidable(f"{variable} is itself defined, and {body} is not written in terms of it")
        result = t.Where(derivative(inner, variable), inner)
        return result if self(symbol, held) == symbol else self(result, held)


def _respelled(fact: Relation) -> list[Relation]:
    for side, other in ((fact.left, fact.right), (fact.right, fact.left)) if fact.sign == "=" else ():
        match side:
            case t.Pow(base, exponent) if base.shape != SCALAR and t.number_in(exponent) == -1:
                product = Relation(t.Mul((other, base)), "=", t.Identity(base.shape.rows))
                return [product, Relation(t.Call("det", base), "≠", t.NOUGHT)]
            case t.Entry(base, (Sym() as i, Sym() as j)) if other == t.Entry(base, (j, i)) and _is_general(base, i, j):
                return [Relation(base, "=", t.Transpose(base))]
    return [fact]


def _is_general(matrix: Term, row: Sym, col: Sym) -> bool:
    return matrix.shape.is_square and row != col and t.count(matrix.shape.rows).free.isdisjoint((row, col))


def parameters_of(definition: Definition) -> tuple[Sym, ...]:
    """None for a name such as x_1, whose index is a number."""
    head = definition.head
    inner = head.indices if isinstance(head, t.Entry) else head.parts
    return tuple(part for part in inner if isinstance(part, Sym))


def symbol_of(term: Term) -> Term:
    return term.base if isinstance(term, t.Entry) else term


def _described(term: Term) -> str:
    return "a number" if term.shape == SCALAR else str(term.shape)


def unguarded(term: Term) -> Term:
    return unguarded(term.value) if isinstance(term, t.Where) else term.map(unguarded)
