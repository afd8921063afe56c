"""The grammar of expressions: how far a sum, a derivative, a function and a slash reach.

It is a precedence parser, and knows nothing of what the letters stand for.
"""

from __future__ import annotations

import re

from derive.reader.atoms import ORDERS, Atoms
from derive.reader.cursor import Cursor, label, unbraced
from derive.reader.spellings import FUNCTIONS
from derive.reader.syntax import NONE, Node, Unreadable, branch
from derive.reader.tokens import BLANK, THIN, WIDE, Token

_NAMES = frozenset(("letter", "number", "hat", "bar", "tilde", "check", "dot"))
_OPERANDS = _NAMES | {"function", "(", "[", "\\{", "{", "⟨", "left|", "left‖", "frac", "√", "begin", "∑", "∇", "∂", "…"}
_OPERANDS |= {"closed", "dv", "ᵗ"}
_DEVIATIONS = (r"\sigma", r"\tau", "s")
_PRODUCTS = {"·": "dot", "×": "mul", "*": "mul", "⊙": "hadamard"}


_SLASHED = re.compile("dx?/dx")


class Parser(Atoms):
    def expression(self) -> Node:
        terms = [self.signed()]
        while self.next.kind in ("+", "-"):
            terms.append(self.signed())
        if self.reading.sums == "index":
            terms = _run_on(terms)
        return terms[0] if len(terms) == 1 else branch("add", terms[0].at, *terms)

    def signed(self, ends_at_sum: str | None = None) -> Node:
        at, negative = self.next.at, False
        while sign := self.accept("+", "-"):
            negative ^= sign.kind == "-"
        term = self.term(ends_at_sum)
        return branch("neg", at, term) if negative else term

    def term(self, ends_at_sum: str | None = None) -> Node:
        """A product, left to right. The body of a sum ends where a sum over the same index begins."""
        left = self.run(ends_at_sum)
        while (kind := self.next.kind) in _PRODUCTS or kind == "/":
            if self._restarts(self.position + 1, ends_at_sum):
                break
            self.take()
            if kind == "/":
                left = self.quotient(left, ends_at_sum)
            else:
                minus = self.accept("-")
                right = self.run(ends_at_sum)
                if kind == "×" and all(side.font and side.text.islower() for side in (left, right)):
                    raise Unreadable("the cross product is not read", right.at)
                left = _product(_PRODUCTS[kind], left, branch("neg", minus.at, right) if minus else right)
        return left

    def quotient(self, top: Node, ends_at_sum: str | None) -> Node:
        minus = self.accept("-")
        bottom = self.factor()
        if minus:
            bottom = branch("neg", minus.at, bottom)
        if not self._continues(ends_at_sum):
            return branch("div", top.at, top, bottom)
        token = self.next
        numeric = top.kind == bottom.kind == "num" and (token.gap >= BLANK or token.kind not in _NAMES)
        plain = numeric or token.kind in ("∑", "begin") or (token.gap >= THIN and top.kind == "num")
        if self.reading.slash == "refuse" and not plain:
            raise Unreadable("a/bc is ambiguous: write a/(bc) or (a/b)c", token.at)
        rest = self.run(ends_at_sum)
        if self.reading.slash == "under":
            return branch("div", top.at, top, _product("mul", bottom, rest))
        return _product("mul", branch("div", top.at, top, bottom), rest)

    def run(self, ends_at_sum: str | None = None) -> Node:
        """Factors side by side."""
        factors = [self.factor()]
        while self._continues(ends_at_sum):
            if (
                self.next.kind == "number"
                and self.tokens[self.position - 1].kind == "number"
                and factors[-1].kind == "num"
                and not (self.next.font or factors[-1].font)
            ):
                raise Unreadable("two numbers stand side by side", self.next.at)
            factors.append(self.factor())
        return factors[0] if len(factors) == 1 else branch("mul", factors[0].at, *factors)

    def _continues(self, ends_at_sum: str | None = None) -> bool:
        token = self.tokens[self.position]
        if token.kind in ("|", "‖"):
            return token.kind != self.open_bar and self.after_next.kind != "_"
        return token.kind in _OPERANDS and token.gap < WIDE and not self._restarts(self.position, ends_at_sum)

    def _restarts(self, position: int, index: str | None) -> bool:
        if index is None or self.tokens[position].kind != "∑":
            return False
        resume, self.position = self.position, position + 1
        found, self.position = self.limits().text, resume
        return found == index

    def factor(self) -> Node:
        kind = self.next.kind
        slashed = self.next.text == "d" and _SLASHED.match("".join(self._letters_ahead()))
        if kind in ("letter", "number") and not slashed:
            return self.scripted(self.atom())
        self.descend()
        if slashed:
            node = self._slashed(self.take())
        elif kind == "∑":
            node = self.sum()
        elif kind == "function":
            node = self.function()
        elif kind in ("∇", "∂"):
            node = self.nabla()
        else:
            node = self._physics() if kind == "dv" else self.atom()
            node = self.operate(node) if node.kind == "operator" else self.scripted(node)
        self.nesting -= 1
        return node

    def _letters_ahead(self) -> list[str]:
        ahead = self.tokens[self.position : self.position + 5]
        return ["x" if token.kind == "letter" and token.text != "d" else token.text for token in ahead]

    def limits(self) -> Node:
        """A sum with no body yet, from the scripts after a Σ. Two indices that run together are written i,j."""
        at = self.tokens[self.position - 1].at
        scripts: dict[str, list[Token]] = {}
        while self.next.kind in ("_", "^") and self.next.kind not in scripts:
            sign = self.take().kind
            scripts[sign] = self.argument(one_digit=True)
        upper = self.whole(scripts["^"]) if scripts.get("^") else NONE
        below = self.within(unbraced(scripts.get("_", [])))
        index, order, lower, skip = "", "", NONE, NONE
        if below.next.kind == "number":
            lower = below.expression()
        if below.accept("≤") or below.next.kind == "letter":
            index = below.expect("letter").text
            if below.accept(",") and below.next.text != index:
                index += "," + below.expect("letter").text
            if below.accept("="):
                lower = below.expression()
                below.accept(",", ";")
            if below.next.text == index:
                below.take()
        if below.accept("∈"):
            lower, upper = below.members()
        elif below.accept("≠"):
            skip = below.expression()
        elif below.accept("≤"):
            upper = below.expression()
        elif below.accept("<"):
            order, upper = "<", branch("add", at, below.expression(), branch("neg", at, Node("num", at, "1")))
        elif below.accept(">"):
            order, lower = ">", branch("add", at, below.expression(), Node("num", at, "1"))
        outermost = below.expression() if order == "<" and below.accept("≤") else NONE
        below.finish()
        total = branch("sum", at, NONE, lower, upper, skip, text=index, sub=order)
        if outermost is NONE:
            return total
        return branch("sum", at, total, lower, outermost, NONE, text=upper.args[0].spelled)

    def members(self) -> tuple[Node, Node]:
        """The first and the last of [n] or {1, …, n}."""
        opening = self.next
        listed = self.bracketed().args if opening.kind in ("[", "\\{") else ()
        if opening.kind == "[" and len(listed) == 1:
            return Node("num", opening.at, "1"), listed[0]
        if [each.text for each in listed[:-1]] in (["0", "…"], ["1", "…"], ["0", "1", "…"], ["1", "2", "…"]):
            return listed[0], listed[-1]
        raise Unreadable("a sum is read over [n] or {1, …, n}, and over no other set", opening.at)

    def sum(self) -> Node:
        self.take()
        total = self.limits()
        return _filled(total, self.expression() if self.reading.sums == "side" else self.signed(total.text))

    def function(self) -> Node:
        token = self.take()
        name, base, exponent = FUNCTIONS[token.text], NONE, NONE
        if name == "log" and self.accept("_"):
            base = self.whole(self.argument())
        if self.accept("^"):
            exponent = self.whole(self.argument())
            if exponent.kind == "neg":
                if name != "tan" or exponent.args[0].text != "1":
                    raise Unreadable(f"{token.text} with a negative power is ambiguous", exponent.at)
                name, exponent = "arctan", NONE
        bracketed = self.next.kind in ("(", "[", "\\{", "{", "begin")
        if bracketed:
            argument = self.atom()
            # In det[…]^{-1} and log{x}^2 the script belongs to the argument, as nothing visible closes it.
            if argument.kind not in ("group", "tuple") or argument.text == "{":
                argument = self.scripted(argument)
        else:
            factors = [self.factor()]
            while self.reading.operators != "factor" and self.next.kind in _NAMES and self.next.gap < THIN:
                factors.append(self.factor())
            argument = factors[0] if len(factors) == 1 else branch("mul", factors[0].at, *factors)
        node = branch("function", token.at, argument, text=name, sub=token.text if token.text == "ln" else "")
        if base is not NONE and base.text != "e":
            node = branch("div", token.at, node, node.having(base))
        if exponent is not NONE:
            node = branch("pow", token.at, node, exponent)
        return self.scripted(node) if bracketed else node

    def nabla(self) -> Node:
        """∇_w, ∇²_w, ∇ before a function, and ∂_w."""
        token = self.take()
        variable, order = NONE, 1
        while sign := self.accept("_", "^"):
            script = self.argument()
            if sign.kind == "_":
                variable = self.whole(script)
            elif label(script) == "2":
                order = 2
            else:
                raise Unreadable("only the first and second derivative are read here", sign.at)
        if token.kind == "∂" and variable is NONE:
            return self._slashed(token)
        style = "nabla" if token.kind == "∇" else "partial"
        operator = branch("operator", token.at, *[variable] * order, text=style)
        if variable is NONE or self._transposes_a_call():
            return self.scripted(self.differentiate(operator, self.called(self.subscripted(self.atom()))))
        return self.operate(operator)

    def _physics(self) -> Node:
        r"""\pdv{E}{w}, \pdv[2]{E}{w}, \pdv{E}{w}{b}, or the `operator` \pdv{w}."""
        token = self.take()
        order = label(self.enclosed("[", "]")) if self.next.kind == "[" else "1"
        arguments = [self.whole(self.argument())]
        while self.next.kind == "{" and len(arguments) < 3:
            arguments.append(self.whole(self.argument()))
        if order not in ORDERS or (order != "1" and len(arguments) == 3):
            raise Unreadable("the order of this derivative cannot be read", token.at)
        variables = (arguments[1:] or arguments) * int(order)
        operator = branch("operator", token.at, *variables, text="partial" if token.text == "pdv" else "total")
        return self.differentiate(operator, arguments[0]) if arguments[1:] else operator

    def _slashed(self, sign: Token) -> Node:
        """The rest of ∂E/∂w or d/dx."""
        top: list[Token] = []
        while not self.accept("/"):
            if self.next.kind == "eof":
                raise Unreadable("∂ needs a variable, as in ∂E/∂w", sign.at)
            top.append(self.take())
        self.expect(sign.kind)
        style = "partial" if sign.kind == "∂" else "total"
        operator = branch("operator", sign.at, self.subscripted(self.atom()), text=style)
        return self.differentiate(operator, self.whole(top)) if top else self.operate(operator)

    def _transposes_a_call(self) -> bool:
        """Whether this is ∇_w J(w)ᵀ d, where the transpose is of the gradient."""
        ahead = [token.text for token in unbraced(self.tokens[self.position : self.position + 12])]
        return ahead[1:2] == ["("] and ahead[3:6] in ([")", "^", "T"], [")", "^", "⊤"])

    def operate(self, operator: Node) -> Node:
        reach = {"product": self.signed, "factor": self.factor, "side": self.expression}[self.reading.operators]
        return self.differentiate(operator, reach())

    def fraction(self, top: list[Token], bottom: list[Token], at: int) -> Node:
        """A quotient, a derivative, or the `operator` d/dx that still needs its operand."""
        above, below = self.within(_opened(top), at), self.within(_opened(bottom), at)
        sign = above.next.text
        if (
            sign not in ("∂", "d")
            or below.next.text not in ("∂", "d")
            or below.after_next.kind not in _NAMES | {"{", "("}
        ):
            return branch("div", at, self.whole(top, at), self.whole(bottom, at))
        if sign == "d" and any(token.kind in ("+", "-") for token in bottom):
            return branch("div", at, self.whole(top, at), self.whole(bottom, at))
        above.take()
        order = above.order()
        variables: list[Node] = []
        while below.next.text in ("∂", "d"):
            below.take()
            times = below.order()
            variable = below.scripted(below.atom())
            # In ∂ℓ/∂σ² the variable is the variance.
            is_variance = order == 1 and variable.kind == "pow" and variable.args[0].text in _DEVIATIONS
            if variable.kind == "pow" and variable.args[1].text in ORDERS and not is_variance:
                variable, times = variable.args[0], int(variable.args[1].text)
            variables += [variable] * times
        below.finish()
        if order != len(variables):
            raise Unreadable("the orders above and below the line differ", at)
        operator = branch("operator", at, *variables, text="partial" if sign == "∂" else "total")
        if above.next.kind == "eof":
            return operator
        body = above.expression()
        above.finish()
        return self.differentiate(operator, body)

    def differentiate(self, operator: Node, body: Node) -> Node:
        for variable in reversed(operator.args):
            body = branch("derivative", operator.at, body, variable, text=operator.text)
        return body


def _opened(tokens: list[Token]) -> list[Token]:
    """{∂w}² without its braces."""
    if len(tokens) < 3 or tokens[0].kind != "{" or tokens[1].kind != "∂":
        return tokens
    cursor = Cursor(tokens, 0)
    inside = cursor.enclosed("{", "}")
    return tokens if any(token.kind == "over" for token in inside) else inside + _opened(tokens[cursor.position :])


def _filled(total: Node, body: Node) -> Node:
    if total.args[0] is not NONE:
        body = _filled(total.args[0], body)
    for index in reversed(total.text.split(",")):
        body = branch("sum", total.at, body, *total.args[1:], text=index, sub=total.sub)
    return body


def _product(kind: str, left: Node, right: Node) -> Node:
    if kind != "mul":
        return branch(kind, left.at, left, right)
    return branch(
        kind, left.at, *[part for side in (left, right) for part in (side.args if side.kind == kind else (side,))]
    )


def _run_on(terms: list[Node]) -> list[Node]:
    """Lets each sum take the terms after it, up to the last in which its index is loose."""
    for first, term in enumerate(terms):
        path = [term]
        while path[-1].kind in ("neg", "mul", "dot", "derivative"):
            path.append(path[-1].args[0 if path[-1].kind == "derivative" else -1])
        total = path.pop()
        if total.kind != "sum":
            continue
        loose = [k for k in range(first + 1, len(terms)) if _is_loose(total.text or "i", terms[k])]
        if loose:
            body = branch("add", total.at, total.args[0], *terms[first + 1 : loose[-1] + 1])
            grown = total.having(body, *total.args[1:])
            for outer in reversed(path):
                grown = (
                    outer.having(grown, outer.args[1])
                    if outer.kind == "derivative"
                    else outer.having(*outer.args[:-1], grown)
                )
            return [*terms[:first], grown, *_run_on(terms[loose[-1] + 1 :])]
    return terms


def _is_loose(index: str, node: Node) -> bool:
    if node.kind == "sum" and node.text in (index, ""):
        return False
    return index in node.sub or index in node.sup or any(_is_loose(index, arg) for arg in node.args)
