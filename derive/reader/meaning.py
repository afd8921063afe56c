"""Turns syntax into terms, once `roles` has said what each letter is.

The terms have no shapes yet: each symbol is a number, and each size that the text leaves open is a letter such as
`?3`, for `inference` to find.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, cast

from derive import terms as t
from derive.reader.letters import Letters
from derive.reader.positions import positions
from derive.reader.problem import Column, Dot
from derive.reader.roles import LOSSES, Roles
from derive.reader.syntax import NONE, Node, Reading, Unreadable, items, spell, unbracketed
from derive.reader.usage import has_matrix_signs, unscripted

_POSTFIX = ("pow", "transpose", "prime", "entry")
_ONE, _ZERO = Node("num", 0, "1"), Node("num", 0, "0")


class Meaning(Letters):
    def __init__(self, roles: Roles, reading: Reading) -> None:
        super().__init__(roles)
        self.reading = reading
        self.extra: list[t.Definition] = []
        """Functions that stand for a derivative at a point."""
        self.open_families: set[str] = set()

    def term(self, node: Node) -> t.Term:
        if node.kind in _POSTFIX or node.kind == "call":
            factors = self._factors(node)
            return factors[0] if len(factors) == 1 else t.Mul(tuple(factors))
        return self._single(node)

    def _single(self, node: Node) -> t.Term:
        if self.roles.families and (member := self._family_member(node)):
            return member
        method = getattr(self, f"_{node.kind}", None)
        if method is None:
            what = {"dots": "these dots follow no pattern that can be read", "none": "∇ needs a variable, as in ∇_w"}
            raise Unreadable(what.get(node.kind, "this cannot be read as a value"), node.at)
        return cast(t.Term, method(node))

    def _family_member(self, node: Node) -> t.Term | None:
        """The body of m_n := …, with the n + 1 of m_{n+1} put in."""
        stem, script = unscripted(node)
        line, found = self.roles.families.get(stem), positions(script)
        if line is None or not found or len(found) > 1:
            return None
        head, body = line.args
        others = [part for part in body.walk() if unscripted(part)[0] not in self.roles.families]
        hides_its_count = any(
            part.spelled in self.roles.defined
            or (part.kind == "bar" and part.sub != "outside")
            or (part.kind == "sum" and part.args[2].kind == "none")
            or (
                part.kind == "name"
                and unscripted(head)[1] in part.sub
                and part.text not in {*self.roles.data, *self.roles.families}
            )
            for part in others
        )
        if hides_its_count or stem in self.open_families:
            raise Unreadable(f"{node.spelled} cannot be told from the definition of {head.spelled}: define it", node.at)
        self.open_families.add(stem)
        general = self.term(body)
        self.open_families.remove(stem)
        return t.substitute(general, {t.Sym(unscripted(head)[1]): self._position("", 0, found[0])})

    def _factors(self, node: Node) -> list[t.Term]:
        """w(x + 1)² is two factors, and f(x + 1)² is one."""
        path = [node]
        while path[-1].kind in _POSTFIX:
            path.append(path[-1].args[0])
        call = path.pop()
        if call.kind != "call" or self._is_call(call):
            return [self._single(node)]
        head, rest = call.args
        if self._shows_its_variables(call):
            rest = head
        elif rest.kind == "tuple":
            raise Unreadable(f"{head.spelled or 'this'} is used both as a function and as a value", head.at)
        for outer in reversed(path):
            rest = outer.having(rest, *outer.args[1:])
        return [self.term(rest)] if self._shows_its_variables(call) else [self.term(head), self.term(rest)]

    def _shows_its_variables(self, call: Node) -> bool:
        """Whether this is the E(w, b) of an E that was defined without them."""
        roles, head = self.roles, call.args[0].spelled
        if head not in roles.defined or head in roles.matrices:
            return False
        names = {item.spelled for item in items(call.args[1])}
        if call.args[1].kind == "tuple":
            return all(name and "hat" not in name for name in names)
        return head.startswith(LOSSES) and names <= roles.variables

    def _is_call(self, call: Node) -> bool:
        head = call.args[0]
        return _unprimed(head.args[0] if head.kind == "pow" else head)[0].spelled in self.roles.parameters

    def _call(self, node: Node) -> t.Term:
        if (head := node.args[0]).kind == "pow":
            if head.args[1].kind != "num":
                raise Unreadable("the inverse of a function is not read", head.at)
            return t.Pow(self._call(node.having(head.args[0], node.args[1])), self.term(head.args[1]))
        name, primes = _unprimed(head)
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

    def _group(self, node: Node) -> t.Term:
        return self.term(node.args[0])

    def _add(self, node: Node) -> t.Term:
        return t.Add(tuple(self._fitting(arg) for arg in node.args))

    def _fitting(self, node: Node) -> t.Term:
        """A term in a place where 0 takes the shape that fits."""
        return (
            t.Zero(t.Shape(self.unknown(), self.unknown()))
            if node == _ZERO or (node.spelled == "O" and "O" not in self.roles.named)
            else self.term(node)
        )

    def _neg(self, node: Node) -> t.Term:
        return t.Neg(self.term(node.args[0]))

    def _mul(self, node: Node) -> t.Term:
        if self._is_operator(*node.args[-2:]):
            *front, operator, body = node.args
            by = Node("name", operator.at, operator.sub)
            derivative = Node("derivative", operator.at, "partial", (body, by))
            return self.term(node.having(*front, derivative) if front else derivative)
        factors: list[t.Term] = []
        for before, arg, after in zip((NONE, *node.args), node.args, (*node.args[1:], NONE), strict=False):
            # The 1 of Xᵀ1 and of 1 1ᵀ is a vector.
            ones = arg == _ONE and (before.kind in ("transpose", "prime") or after.args == (_ONE,))
            factors += [t.Ones(self.unknown())] if ones else self._factors(arg)
        return t.Mul(tuple(factors))

    def _is_operator(self, sign: Node, operand: Node) -> bool:
        """Whether this is the D_w E of a defined E."""
        roles = self.roles
        if sign.text != "D" or sign.sub not in roles.plain - roles.indices or sign.spelled in roles.named:
            return False
        name = (operand.args[0] if operand.kind == "call" else operand).spelled
        return name in roles.defined and name.startswith((*LOSSES, *"fgh"))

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
        if base.kind == "norm" and _is_weight(base.sub) and exponent.text == "2":
            return self._weighted_square(base)
        return t.Pow(self.term(base), self.term(exponent))

    def _weighted_square(self, norm: Node) -> t.Term:
        """‖x‖²_W is xᵀWx."""
        inside = self.term(norm.args[0])
        return t.Mul((t.Transpose(inside), self._name(Node("name", norm.at, norm.sub)), inside))

    def _transpose(self, node: Node) -> t.Term:
        base, letter = node.args[0], node.text
        if base == _ONE and letter != "t":
            return t.Transpose(t.Ones(self.unknown()))
        term = self.term(base)
        if letter in ("t", "T") and (isinstance(term, t.Num | t.Const) or self._is_exponent(letter, base)):
            return t.Pow(term, self._name(Node("name", node.at, letter)))
        return t.Transpose(term)

    def _is_exponent(self, letter: str, base: Node) -> bool:
        """Whether the t or T over `base` is a number, as it is elsewhere."""
        roles = self.roles
        if base.font or base.text.isupper() or roles.axes.get(base.spelled):
            return False
        if letter == "t":
            return self.reading.power_t or "t" in roles.plain or "t" in roles.bound
        return "T" in roles.sizes and base.kind == "name" and base.text not in roles.data and "hat" not in base.text

    def _prime(self, node: Node) -> t.Term:
        base, primes = _unprimed(node)
        if base.spelled in self.roles.parameters:
            parameters = self.roles.parameters[base.spelled]
            if len(parameters) != 1:
                raise Unreadable(f"write the argument, as in {base.spelled}'(x)", node.at)
            return t.Apply(base.spelled, (t.Sym(parameters[0]),), primes)
        term = self.term(base)
        # The y of y′ stands for what it was defined as.
        line = self.roles.equations.get(base.spelled) if base.text.islower() and not base.font else None
        shown = line.args[1] if line else base
        curved = any(
            part.kind in ("function", "pow", "div") or (part.kind == "call" and self._is_call(part))
            for part in shown.walk()
        )
        names = {symbol.name for symbol in (self.term(shown) if line else term).free}
        is_graph = (
            bool(line) and base.text == "y" and all(use.name == base for use in self.roles.uses if use.under == "prime")
        )
        if (
            (curved or is_graph)
            and not has_matrix_signs(shown)
            and not self.roles.axes.get(base.spelled)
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
        if _is_weight(node.sub):
            return t.Call("sqrt", self._weighted_square(node))
        inside = self.term(node.args[0])
        if node.sub == "1":
            self.plural.update((length := self.unknown()).letters)
            return Dot(t.Ones(length), t.Call("abs", inside), True)
        if node.sub not in ("", "2", "F"):
            raise Unreadable("only the norms with subscript 1, 2, F or a matrix are read", node.at)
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
            tuple(t.Ones(self.unknown()) if cell == _ONE else self._fitting(cell) for cell in row.args)
            for row in node.args
        )
        return t.Matrix(rows, "pmatrix" if node.text[0] == "p" else "bmatrix")

    def _column(self, node: Node) -> t.Term:
        """The whole of some data, which the author wrote out with dots."""
        total = self.term(node.args[0])
        if not isinstance(total, t.Sum) or not isinstance(total.body, t.Entry) or len(total.body.indices) > 1:
            raise Unreadable("these dots follow no pattern that can be read", node.at)
        return Column(total.body.base, self.size(node.args[0].args[2]))

    def variable(self, node: Node) -> t.Term:
        bare, self.bare = self.bare, None
        term, self.bare = self.term(node), bare
        if not isinstance(term, t.Sym | t.Entry):
            raise Unreadable("a variable is a name or an entry, such as w or x_k", node.at)
        return term

    def _derivative(self, node: Node) -> t.Term:
        body, by = node.args[0], unbracketed(node.args[1])
        inside = self.term(body)
        if by.kind == "none":
            return self._gradient(inside, node)
        if by.kind == "pow" and by.args[1].text == "2" and by.args[0].spelled not in self.roles.squares:
            # By the chain rule, ∂/∂σ² is ∂/∂σ over 2σ.
            root = self.variable(by.args[0])
            return t.Div(t.Derivative(inside, root, cast(Any, node.text)), t.Mul((t.num(2), root)))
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


def _is_weight(subscript: str) -> bool:
    return subscript != "F" and bool(re.fullmatch(r"[A-Z]|\\[A-Z][a-z]+", subscript))


def _unprimed(node: Node) -> tuple[Node, int]:
    primes = 0
    while node.kind == "prime":
        node, primes = node.args[0], primes + 1
    return node, primes
