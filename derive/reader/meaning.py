"""Turns syntax into terms, once `roles` has said what each letter is.

The terms have no shapes yet: each symbol is a number, and each size that the text leaves open is a letter such as
`?3`, for `inference` to find.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import count as counter
from typing import Any, Literal, cast

from derive import terms as t
from derive.reader.roles import Position, Roles, has_matrix_signs, positions
from derive.reader.sizes import dim_of, shifted
from derive.reader.syntax import NONE, Node, Reading, Unreadable, items, spell, unbracketed
from derive.terms.tree import node as term_node

_POSTFIX = ("pow", "transpose", "prime", "entry")


@term_node
class Dot(t.Term):
    """a · b or ⟨a, b⟩: a product, or an inner product if both turn out to be vectors."""

    left: t.Term
    right: t.Term
    inner: bool = False


@term_node
class Column(t.Term):
    """All of some data, as a vector of this size."""

    data: t.Term
    size: t.Dim


class Meaning:
    def __init__(self, roles: Roles, reading: Reading) -> None:
        self.roles, self.reading = roles, reading
        self.unknowns = counter()
        self.shifts: dict[str, int | None] = {}
        """For each bound index, what was added to count from 1; None where no range is shown."""
        self.bare: t.Sym | None = None
        """The index that data takes where it shows none."""
        self.extra: list[t.Definition] = []
        """Functions that stand for a derivative at a point."""

    def unknown(self) -> t.Dim:
        return t.Dim.of(f"?{next(self.unknowns)}")

    def size(self, node: Node) -> t.Dim:
        size = dim_of(self.term(node))
        if size is None or not (size.letters or size.constant > 0):
            raise Unreadable("a size is a letter, a whole number, or a sum of these", node.at)
        return size

    def term(self, node: Node) -> t.Term:
        if node.kind in _POSTFIX or node.kind == "call":
            factors = self._factors(node)
            return factors[0] if len(factors) == 1 else t.Mul(tuple(factors))
        return self._single(node)

    def _single(self, node: Node) -> t.Term:
        method = getattr(self, f"_{node.kind}", None)
        if method is None:
            what = {"dots": "these dots follow no pattern that can be read", "none": "∇ needs a variable, as in ∇_w"}
            raise Unreadable(what.get(node.kind, "this cannot be read as a value"), node.at)
        return cast(t.Term, method(node))

    def _factors(self, node: Node) -> list[t.Term]:
        """w(x + 1)² is two factors, and f(x + 1)² is one."""
        path = [node]
        while path[-1].kind in _POSTFIX:
            path.append(path[-1].args[0])
        call = path.pop()
        if call.kind != "call" or self._is_call(call):
            return [self._single(node)]
        head, rest = call.args
        if rest.kind == "tuple":
            raise Unreadable(f"{head.spelled or 'this'} is used both as a function and as a value", head.at)
        for outer in reversed(path):
            rest = outer.having(rest, *outer.args[1:])
        return [self.term(head), self.term(rest)]

    def _is_call(self, call: Node) -> bool:
        return _unprimed(call.args[0])[0].spelled in self.roles.parameters

    def _call(self, node: Node) -> t.Term:
        name, primes = _unprimed(node.args[0])
        if name.font == "mathbb":
            raise Unreadable("expectations and probabilities are not read", name.at)
        arguments = tuple(self.term(item) for item in items(node.args[1]))
        expected = len(self.roles.parameters[name.spelled])
        if expected and expected != len(arguments):
            raise Unreadable(f"{name.spelled} is defined with {expected} argument{'s' * (expected > 1)}", name.at)
        if primes and len(arguments) > 1:
            raise Unreadable("a prime needs a function of one argument", name.at)
        if name.spelled not in self.roles.defined and self.roles.index_letters(replace(name, text="?")):
            raise Unreadable("a family of functions with an index is not read", name.at)
        return t.Apply(name.spelled, arguments, primes)

    def _num(self, node: Node) -> t.Term:
        if node.text == "1" and (node.sub or node.font):
            return t.Ones(self._sizes(node)[0])
        if node.text == "0" and (node.sub or node.font):
            return t.Zero(t.Shape(self.unknown(), self.unknown()))
        if node.sub:
            raise Unreadable("a number takes no subscript", node.at)
        return t.Num(Fraction(node.text), "" if node.text.isdigit() else node.text)

    def _sizes(self, node: Node) -> list[t.Dim]:
        """The sizes in the subscript of 1_n or I_{n×n}."""
        if not node.sub:
            return [self.unknown()]
        sizes = [positions(part.strip("()")) for part in node.sub.split("×")]
        dims = [
            t.Dim((p.letter,) if p.letter else (), p.offset)
            for found in sizes
            if found and len(found) == 1
            for p in found
        ]
        if len(dims) != len(sizes) or dims[1:] not in ([], [dims[0] if node.kind == "name" else t.ONE]):
            raise Unreadable("this subscript is not a size", node.at)
        return dims

    def _name(self, node: Node) -> t.Term:
        roles, name = self.roles, node.spelled
        if indexed := roles.indexed(node):
            places = tuple(self._position(indexed.name, *each) for each in enumerate(indexed.positions))
            return t.Entry(t.Sym(indexed.name, font=node.font), places, indexed.style)
        if name in self.shifts:
            return shifted(t.Sym(name), -(self.shifts[name] or 0))
        if name not in roles.named:
            if node.text == "I" and not node.sup and "I" not in roles.defined:
                return t.Identity(self._sizes(node)[0], bool(node.sub))
            if (name == "e" and roles.euler) or (name == r"\pi" and name not in roles.variables):
                return t.Const("e" if name == "e" else "pi")
            if node.sup in ("+", r"\dagger"):
                raise Unreadable("the pseudo-inverse is not read: define it with :=", node.at)
            if exponent := self._bracketed_exponent(node):
                return t.Pow(self._name(replace(node, sup="")), exponent)
        if name in roles.dependents:
            return t.Apply(name, tuple(self.term(variable) for variable in roles.dependents[name]))
        symbol = t.Sym(name, font=node.font)
        if self.bare and (roles.data.get(name) == 1 or roles.axes.get(name) == 1):
            return t.Entry(symbol, (self.bare,), "bare")
        return symbol

    def _bracketed_exponent(self, node: Node) -> t.Term | None:
        """The n − 1 of x^{(n−1)}, where x is a plain number."""
        found = positions(node.sup[1:-1]) if node.sup[:1] == "(" else None
        if (
            not found
            or (node.text == "e" and self.roles.euler) is False
            and (found[0].letter in ("", *self.roles.indices) or spell(node.text, node.sub) not in self.roles.plain)
        ):
            return None
        letter, offset = found[0]
        return shifted(self._name(Node("name", node.at, letter)) if letter else t.NOUGHT, offset)

    def _position(self, name: str, axis: int, place: Position) -> t.Term:
        letter, offset = place
        from_zero = (name, axis) in self.roles.zero_based
        if letter not in self.roles.indices:
            return shifted(t.Sym(letter) if letter else t.NOUGHT, offset + from_zero)
        shift = self.shifts.get(letter)
        return shifted(t.Sym(letter), offset if shift is None else offset - shift + from_zero)

    def _entry(self, node: Node) -> t.Term:
        found = (
            tuple(Position("", int(d)) for d in node.sub)
            if len(node.sub) == 2 and node.sub.isdigit()
            else positions(node.sub)
        )
        if not found or any(
            p.letter and p.letter not in self.roles.indices and p.letter not in self.roles.sizes for p in found
        ):
            raise Unreadable("this subscript is not a position", node.at)
        bare, self.bare = self.bare, None
        base, self.bare = self.term(node.args[0]), bare
        return t.Entry(base, tuple(self._position("", *each) for each in enumerate(found)))

    def _group(self, node: Node) -> t.Term:
        return self.term(node.args[0])

    def _add(self, node: Node) -> t.Term:
        return t.Add(tuple(self._fitting(arg) for arg in node.args))

    def _fitting(self, node: Node) -> t.Term:
        """A term in a place where 0 takes the shape that fits."""
        return (
            t.Zero(t.Shape(self.unknown(), self.unknown()))
            if (node.kind, node.text) == ("num", "0")
            else self.term(node)
        )

    def _neg(self, node: Node) -> t.Term:
        return t.Neg(self.term(node.args[0]))

    def _mul(self, node: Node) -> t.Term:
        return t.Mul(tuple(factor for arg in node.args for factor in self._factors(arg)))

    def _dot(self, node: Node) -> t.Term:
        return Dot(self.term(node.args[0]), self.term(node.args[1]), node.text == "⟨")

    def _hadamard(self, node: Node) -> t.Term:
        return t.Hadamard(self.term(node.args[0]), self.term(node.args[1]))

    def _div(self, node: Node) -> t.Term:
        return t.Div(self.term(node.args[0]), self.term(node.args[1]))

    def _pow(self, node: Node) -> t.Term:
        base, exponent = node.args
        if base.spelled in self.roles.squares and exponent.text == "2":
            return t.Sym(base.spelled + "^{2}")
        if base.spelled in self.roles.parameters and base.spelled not in self.roles.defined:
            raise Unreadable("a power or an inverse of a function is not read: write f(x)^2", base.at)
        return t.Pow(self.term(base), self.term(exponent))

    def _transpose(self, node: Node) -> t.Term:
        base, roles, letter = node.args[0], self.roles, node.text
        if (base.kind, base.text, base.sub) == ("num", "1", "") and letter != "t":
            return t.Transpose(t.Ones(self.unknown()))
        term = self.term(base)
        looks_wide = base.font or base.text.isupper() or roles.axes.get(base.spelled)
        number = letter in roles.plain or letter in roles.bound or (letter in roles.sizes and base.kind == "name")
        if (
            isinstance(term, t.Num | t.Const)
            or (number and not looks_wide and (letter == "t" or base.kind == "name" and letter in roles.sizes))
            or (letter == "t" and self.reading.power_t)
        ):
            if letter in ("t", "T"):
                return t.Pow(term, self._name(Node("name", node.at, letter)))
        return t.Transpose(term)

    def _prime(self, node: Node) -> t.Term:
        base, primes = _unprimed(node)
        if base.spelled in self.roles.parameters:
            parameters = self.roles.parameters[base.spelled]
            if len(parameters) != 1:
                raise Unreadable(f"write the argument, as in {base.spelled}'(x)", node.at)
            return t.Apply(base.spelled, (t.Sym(parameters[0]),), primes)
        term = self.term(base)
        parts = list(base.walk())
        curved = any(
            part.kind in ("function", "pow", "div") or (part.kind == "call" and self._is_call(part)) for part in parts
        )
        names = {symbol.name for symbol in term.free}
        if (
            curved
            and not has_matrix_signs(base)
            and not any(n[0].isupper() or self.roles.axes.get(n) or n in self.roles.data for n in names)
        ):
            if len(names) != 1 and "x" not in names:
                raise Unreadable(r"this prime has no clear variable: write \frac{d}{dx}", node.at)
            for _ in range(primes):
                term = t.Derivative(term, t.Sym("x" if "x" in names else min(names)), "total")
            return term
        if primes > 1:
            raise Unreadable("two primes need a function", node.at)
        return self._transpose(replace(node, text="'"))

    def _abs(self, node: Node) -> t.Term:
        return t.Call("abs", self.term(node.args[0]), "|")

    def _norm(self, node: Node) -> t.Term:
        inside = self.term(node.args[0])
        if node.sub == "1":
            return Dot(t.Ones(self.unknown()), t.Call("abs", inside), True)
        if node.sub not in ("", "2", "F"):
            raise Unreadable("only the norms with subscript 1, 2 and F are read", node.at)
        return t.Norm(inside, node.sub)

    def _function(self, node: Node) -> t.Term:
        argument = node.args[0]
        if argument.kind == "tuple" and node.text != "diag":
            raise Unreadable(f"{node.text} takes one argument", node.at)
        inside = self.term(argument)
        if node.text == "diag" and isinstance(inside, t.Transpose):
            inside = inside.arg
        elif node.text == "diag" and argument.kind == "tuple":
            inside = t.Transpose(inside)
        elif node.text == "diag" and isinstance(inside, t.Entry) and isinstance(inside.indices[0], t.Sym):
            inside = inside.base
        return t.inverse(inside) if node.text == "inv" else t.Call(node.text, inside, node.sub)

    def _tuple(self, node: Node) -> t.Term:
        row = Node("row", node.at, args=node.args)
        return self._matrix(Node("matrix", node.at, "pmatrix" if node.text == "(" else "bmatrix", (row,)))

    def _matrix(self, node: Node) -> t.Term:
        for row in node.args:
            if len(row.args) != len(node.args[0].args):
                raise Unreadable("the rows of this matrix differ in length", row.at)
        rows = tuple(
            tuple(t.Ones(self.unknown()) if cell == Node("num", 0, "1") else self._fitting(cell) for cell in row.args)
            for row in node.args
        )
        return t.Matrix(rows, "pmatrix" if node.text[0] == "p" else "bmatrix")

    def _column(self, node: Node) -> t.Term:
        """The whole of some data, which the author wrote out with dots."""
        total = self.term(node.args[0])
        if not isinstance(total, t.Sum) or not isinstance(total.body, t.Entry) or len(total.body.indices) > 1:
            raise Unreadable("these dots follow no pattern that can be read", node.at)
        return Column(total.body.base, self.size(node.args[0].args[2]))

    def _bound(self, body: Node, index: str, shift: int | None, bare: bool) -> t.Term:
        outer = self.shifts, self.bare
        self.shifts = self.shifts | {index: shift}
        self.bare = t.Sym(index) if bare and not has_matrix_signs(body) else None
        term = self.term(body)
        self.shifts, self.bare = outer
        return term

    def _fresh_index(self, body: Node) -> str:
        taken = {*self.roles.index_letters(body), *[part.spelled for part in body.walk()]}
        return t.fresh_index([t.Sym(name) for name in taken]).name

    def _sum(self, node: Node) -> t.Term:
        body, lower, upper, skip = node.args
        letters = self.roles.index_letters(body)
        index = node.text
        if not index:
            choices = [letter for letter in letters if letter not in self.shifts] or letters
            if len(choices) > 1 and "i" not in choices:
                raise Unreadable(f"this sum could run over {' or '.join(choices)}: write its index", node.at)
            index = "i" if "i" in choices else choices[0] if choices else self._fresh_index(body)
        if any(index == part.spelled for limit in node.args[1:] for part in limit.walk()):
            raise Unreadable(f"{index} is both the index of this sum and in its limits", node.at)
        shift = None if lower is upper is NONE else int(lower.text == "0" and index in letters)
        first = t.UNITY if lower is NONE else shifted(self.term(lower), shift or 0)
        last = t.count(self.unknown()) if upper is NONE else shifted(self.term(upper), shift or 0)
        skipped = None if skip is NONE else shifted(self.term(skip), shift or 0)
        style: Literal["full", "index", "bare"] = "full" if shift is not None else "index" if node.text else "bare"
        inside = self._bound(body, index, shift, bare=not letters)
        return t.Sum(inside, t.Sym(index), first, last, skipped, style)

    def _bar(self, node: Node) -> t.Term:
        if node.spelled in self.roles.named:
            return t.Sym(node.spelled, font=node.args[0].font)
        body = node.args[0]
        last = t.count(self.unknown())
        if node.sub == "outside" and body.kind == "name":
            if self.roles.data.get(body.text) == 2 and len(positions(body.sub) or ()) == 1:
                index = self._fresh_index(body)
                place = self._position(body.text, 1, (positions(body.sub) or ())[0])
                return t.Mean(t.Entry(t.Sym(body.text), (t.Sym(index), place)), t.Sym(index), t.UNITY, last)
            if body.sub == self.roles.count:
                body, last = replace(body, sub=""), t.Sym(body.sub)
            elif not body.sub.isdigit() or self.roles.indexed(body):
                raise Unreadable(
                    "a bar with this subscript is not the mean of all the data: define it with :=", node.at
                )
        letters = self.roles.index_letters(body)
        if len(letters) > 1:
            raise Unreadable(f"this mean could run over {' or '.join(letters)}", node.at)
        index = letters[0] if letters else self._fresh_index(body)
        if body.kind == "name" and not letters and not self.roles.indexed(body):
            inside: t.Term = t.Entry(t.Sym(body.spelled, font=body.font), (t.Sym(index),), "bare")
        else:
            inside = self._bound(body, index, None, bare=not letters)
        return t.Mean(inside, t.Sym(index), t.UNITY, last)

    def variable(self, node: Node) -> t.Term:
        bare, self.bare = self.bare, None
        term, self.bare = self.term(node), bare
        if not isinstance(term, t.Sym | t.Entry):
            raise Unreadable("a variable is a name or an entry, such as w or x_k", node.at)
        return term

    def _derivative(self, node: Node) -> t.Term:
        body, by = node.args[0], unbracketed(node.args[1])
        inside = self.term(body)
        if by is NONE or by.kind == "none":
            return self._gradient(inside, node)
        across = by.kind in ("transpose", "prime")
        variable = self.variable(by.args[0] if across else by)
        # ∂β and ∂βᵀ in a Hessian only say that it is a matrix.
        if across and isinstance(inside, t.Derivative):
            across = False
        if isinstance(inside, t.Transpose) and isinstance(inside.arg, t.Derivative):
            inside = inside.arg
        derivative = t.Derivative(inside, variable, cast(Any, node.text))
        if isinstance(inside, t.Apply) and isinstance(variable, t.Sym) and self._is_at_a_point(inside, variable):
            parameters = tuple(t.Sym(name) for name in self.roles.parameters[inside.name])
            general = replace(derivative, body=replace(inside, args=parameters))
            return self._evaluated(general, parameters, inside.args, f"{inside.name}'")
        return t.Transpose(derivative) if across else derivative

    def _is_at_a_point(self, call: t.Apply, variable: t.Sym) -> bool:
        """Whether this is ∂J(ŵ)/∂w, which nobody means to be zero."""
        return variable.name in self.roles.parameters.get(call.name, ()) and all(
            variable not in arg.free for arg in call.args
        )

    def _evaluated(self, body: t.Term, parameters: tuple[t.Sym, ...], point: tuple[t.Term, ...], stem: str) -> t.Term:
        name = spell(stem, sup=f"[{len(self.extra) + 1}]")
        self.extra.append(t.Definition(t.Apply(name, parameters), body))
        self.roles.parameters[name] = tuple(parameter.name for parameter in parameters)
        return t.Apply(name, point)

    def _at(self, node: Node) -> t.Term:
        variable = self.variable(node.args[1])
        if not isinstance(variable, t.Sym) or self.shifts:
            raise Unreadable("a value is put in only for a name, and outside sums", node.at)
        return self._evaluated(self.term(node.args[0]), (variable,), (self.term(node.args[2]),), "g")

    def _gradient(self, inside: t.Term, node: Node) -> t.Term:
        """∇f(x), ∇²f(x) and ∇f."""
        if isinstance(inside, t.Sym) and self.roles.parameters.get(inside.name):
            inside = t.Apply(inside.name, tuple(t.Sym(name) for name in self.roles.parameters[inside.name]))
        if not isinstance(inside, t.Apply) or len(inside.args) != 1:
            raise Unreadable("∇ needs a variable, as in ∇_w", node.at)
        return replace(inside, primes=inside.primes + 1)


def _unprimed(node: Node) -> tuple[Node, int]:
    primes = 0
    while node.kind == "prime":
        node, primes = node.args[0], primes + 1
    return node, primes
