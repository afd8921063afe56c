"""The grammar of what is closed on both sides: names, numbers, brackets and matrices, and the scripts on them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

from derive.reader.cursor import POSITION, Cursor, label, unbraced
from derive.reader.syntax import NONE, Node, Reading, Unreadable, branch, unbracketed
from derive.reader.tokens import THIN, WIDE, Token

ORDERS = ("1", "2", "3", "4")
_CLOSING = {"(": ")", "[": "]", "\\{": "\\}"}
_BRACKET_STYLES = {"(": "pmatrix", "[": "bmatrix"}


class Atoms(Cursor, ABC):
    def __init__(self, tokens: list[Token], end: int, reading: Reading, nesting: int = 0) -> None:
        super().__init__(tokens, end, nesting)
        self.reading = reading
        self.open_bar = ""

    @abstractmethod
    def expression(self) -> Node: ...

    @abstractmethod
    def factor(self) -> Node: ...

    @abstractmethod
    def fraction(self, top: list[Token], bottom: list[Token], at: int) -> Node: ...

    def within(self, tokens: list[Token], at: int | None = None) -> Self:
        """A parser for an argument."""
        end = tokens[-1].at + 1 if tokens else self.next.at if at is None else at
        return type(self)(tokens, end, self.reading, self.nesting)

    def group(self, tokens: list[Token], at: int | None = None) -> Node:
        inner = self.within(tokens, at)
        inner.descend()
        depth = 0
        for place, token in enumerate(tokens):
            depth += (token.kind in ("{", "(", "[")) - (token.kind in ("}", ")", "]"))
            if token.kind == "over" and not depth:
                return inner.fraction(tokens[:place], tokens[place + 1 :], tokens[0].at)
        node = inner.expression()
        inner.finish()
        return node

    def whole(self, tokens: list[Token], at: int | None = None) -> Node:
        node = self.group(tokens, at)
        if node.kind == "operator":
            raise Unreadable("this derivative has nothing to act on", node.at)
        return node

    def order(self) -> int:
        """The 2 of ∂², or 1."""
        if not (sign := self.accept("^")):
            return 1
        if (text := label(self.argument())) not in ORDERS:
            raise Unreadable(f"the order of a derivative is a number up to {ORDERS[-1]}", sign.at)
        return int(text)

    def atom(self) -> Node:
        token = self.next
        if token.kind == "{":
            return self.braced()
        if token.kind in ("letter", "number", "…"):
            self.take()
            return Node(
                {"letter": "name", "number": "num"}.get(token.kind, "dots"), token.at, token.text, font=token.font
            )
        if token.kind in _CLOSING:
            return self.bracketed()
        if token.kind in ("|", "‖", "left|", "left‖"):
            return self.barred()
        if token.kind in ("hat", "tilde", "check", "dot", "bar"):
            return self.accented()
        if self.accept("frac"):
            return self.fraction(self.argument(one_digit=True), self.argument(one_digit=True), token.at)
        if self.accept("√"):
            return self.root(token.at)
        if self.accept("⟨"):
            left, _, right, _ = self.expression(), self.expect(","), self.expression(), self.expect("⟩")
            if (sign := self.accept("_")) and label(self.argument()) not in ("F", "2"):
                raise Unreadable("only the inner products with subscript 2 and F are read", sign.at)
            return branch("dot", token.at, left, right, text="⟨")
        if token.kind == "begin":
            return self.matrix()
        if token.kind == "closed":
            return self.closed()
        if self.accept("ᵗ"):
            self.descend()
            operand = self.subscripted(self.atom())
            self.nesting -= 1
            return branch("transpose", token.at, operand, text="⊤")
        raise self.unexpected()

    def closed(self) -> Node:
        r"""sum(…), mean(…), norm(…) and \norm{…}, which end with their bracket."""
        word = self.take()
        tokens = self.enclosed("(", ")") if self.next.kind == "(" else self.argument()
        inside = self.whole(tokens, word.at)
        if word.text == "norm":
            return branch("norm", word.at, inside)
        if any(token.kind in ("×", "⊤") for token in tokens):
            raise Unreadable(f"{word.text}(…) of a matrix product is not read: write it with an index", word.at)
        if word.text == "mean":
            return branch("bar", word.at, inside)
        return branch("group", word.at, branch("sum", word.at, inside, NONE, NONE, NONE), text="(")

    def braced(self) -> Node:
        r"""A group in braces. It may be the d/dx of {d \over dx}, whose operand is outside."""
        at = self.next.at
        node = self.group(self.enclosed("{", "}"), at)
        return branch("group", at, node, text="{") if node.kind in ("add", "neg", "mul", "dot", "div") else node

    def bracketed(self, separators: tuple[str, ...] = (",",)) -> Node:
        opening = self.take()
        outer, self.open_bar = self.open_bar, ""
        inside = [self.expression()]
        while self.accept(*separators) or (opening.kind == "[" and self.next.gap == WIDE and self.next.kind != "]"):
            inside.append(self.expression())
        if opening.kind == "[" and len(inside) == 1 and _is_design(inside[0]):
            inside = list(inside[0].args)
        if self.next.kind == "eof":
            raise Unreadable(f"this {opening.text} is never closed", opening.at)
        self.expect(_CLOSING[opening.kind])
        self.open_bar = outer
        if len(inside) == 1 and inside[0].kind == "matrix" and inside[0].text in ("matrix", "array", "smallmatrix"):
            return replace(inside[0], text=_BRACKET_STYLES.get(opening.kind, "bmatrix"))
        return branch("group" if len(inside) == 1 else "tuple", opening.at, *inside, text=opening.kind)

    def barred(self) -> Node:
        opening = self.take()
        bar = opening.kind[-1]
        doubled = opening.kind == "|" == self.next.kind and self.next.gap < THIN and self.take()
        outer, self.open_bar = self.open_bar, bar
        inside = self.expression()
        for _ in range(2 if doubled else 1):
            self.expect("right" + bar, bar)
        self.open_bar = outer
        if bar == "|" and inside.kind == "abs":
            return replace(inside, kind="norm")
        return branch("norm" if doubled or bar == "‖" else "abs", opening.at, inside)

    def accented(self) -> Node:
        accent = self.take()
        inside = self.whole(self.argument())
        if accent.kind == "bar":
            return branch("bar", accent.at, inside)
        if inside.kind in ("pow", "transpose", "prime") and (name := inside.args[0]).kind == "name":
            return inside.having(replace(name, text=rf"\{accent.kind}{{{name.text}}}"), *inside.args[1:])
        if inside.kind != "name":
            raise Unreadable("an accent is read only over a name", accent.at)
        return replace(inside, text=rf"\{accent.kind}{{{inside.text}}}", at=accent.at)

    def root(self, at: int) -> Node:
        degree = self.whole(self.enclosed("[", "]")) if self.next.kind == "[" else None
        inside = self.atom() if self.next.kind == "(" else self.whole(self.argument(one_digit=True))
        if degree:
            return branch("pow", at, inside, branch("div", at, Node("num", at, "1"), degree))
        return branch("function", at, inside, text="sqrt")

    def matrix(self) -> Node:
        begin = self.take()
        outer, self.open_bar = self.open_bar, ""
        rows: list[Node] = []
        while not (rows and self.next.kind == "end"):
            cells = [self.expression()]
            while self.accept("&", ","):
                cells.append(self.expression())
            rows.append(branch("row", cells[0].at, *cells))
            if not self.accept("\\\\"):
                break
        if self.next.kind != "end" or self.next.text != begin.text:
            raise Unreadable(rf"expected \end{{{begin.text}}} here", self.next.at)
        self.take()
        self.open_bar = outer
        node = branch("matrix", begin.at, *rows, text=begin.text)
        if begin.text == "vmatrix":
            return branch("function", begin.at, replace(node, text="pmatrix"), text="det")
        return node

    def subscripted(self, node: Node) -> Node:
        """`node` with the subscript that follows, if one does."""
        if not (sign := self.accept("_")):
            return node
        return self._with_subscript(node, label(self.argument()), sign.at)

    def _with_subscript(self, node: Node, sub: str, at: int) -> Node:
        if not sub:
            return node
        if node.kind in ("name", "num", "norm", "abs") and not node.sub:
            return replace(node, sub=sub, kind="norm" if node.kind == "abs" else node.kind)
        if node.kind in ("bar", "prime", "pow", "transpose") and node.args[0].kind in ("name", "num", "norm"):
            marked = replace(node, sub="outside") if node.kind == "bar" else node
            return marked.having(self._with_subscript(node.args[0], sub, at), *node.args[1:])
        if node.kind in ("group", "matrix", "call") or (node.kind == "name" and POSITION.fullmatch(sub)):
            return branch("entry", node.at, node, sub=sub)
        raise Unreadable("this subscript cannot be read", at)

    def called(self, node: Node) -> Node:
        """`node` with the bracket that follows, if it is a name that might be a function."""
        name = node.args[0] if node.kind == "pow" and node.args[0].text in ("f", "g") else node
        while name.kind == "prime":
            name = name.args[0]
        if name.kind != "name" or self.next.kind not in ("(", "[") or self.next.gap >= THIN:
            return node
        if self.next.kind == "[" and [token.text for token in self.tokens[self.position + 1 : self.position + 3]] in (
            ["i", "]"],
            ["j", "]"],
        ):
            return self._with_subscript(node, label(self.enclosed("[", "]")), node.at)
        self.descend()
        bracket = self.bracketed((",", ";") if self.next.kind == "(" else (",",))
        self.nesting -= 1
        return branch("call", node.at, node, bracket)

    def scripted(self, node: Node) -> Node:
        raised = False
        while True:
            token = self.tokens[self.position]
            if token.kind == "_":
                node = self.subscripted(node)
            elif token.kind == "'":
                node = branch("prime", self.take().at, node)
            elif token.kind in ("^", "**"):
                if raised and token.kind == "^" and node.kind == "pow":
                    raise Unreadable("a second exponent needs braces", token.at)
                self.descend()
                node, raised = self.raised(node), True
                self.nesting -= 1
            elif token.kind in ("(", "[") and (call := self.called(node)) is not node:
                node = call
            elif token.kind in ("|", "right|") and self.after_next.kind == "_" and self.open_bar != "|":
                node = self.evaluated(node)
            else:
                return node

    def evaluated(self, node: Node) -> Node:
        """The |_{w = ŵ} after a derivative."""
        at = self.take().at
        self.take()
        below = self.within(self.argument())
        while below.next.kind != "eof":
            variable, _, value = below.expression(), below.expect("="), below.expression()
            node = branch("at", at, node, variable, value)
            below.accept(",")
        return node

    def raised(self, base: Node) -> Node:
        sign = self.take()
        if sign.kind == "**" or self.next.kind in ("-", "(", "frac", "√"):
            minus = self.accept("-") if self.after_next.kind != "eof" else None
            if sign.kind == "^" and self.next.kind == "(" and self.after_next.text in ("i", "j") and not minus:
                tokens = [self.next, *self.enclosed("(", ")"), self.tokens[self.position - 1]]
                return self.superscript(base, tokens, sign.at)
            exponent = self.factor() if sign.kind == "**" else unbracketed(self.atom())
            return branch("pow", base.at, base, branch("neg", minus.at, exponent) if minus else exponent)
        return self.superscript(base, self.argument(), sign.at)

    def superscript(self, base: Node, tokens: list[Token], at: int) -> Node:
        """A label such as (i) or *, a transpose, or a power."""
        shown = unbraced(tokens)
        name = base.args[0] if base.kind == "bar" else base
        if name.kind == "name" and not name.sup and (length := _label_length(shown)):
            labelled = replace(name, sup=label(shown[:length]) if shown[0].kind != "†" else r"\dagger")
            base = base.having(labelled) if base.kind == "bar" else labelled
            tokens = shown = [token for token in shown[length:] if token.kind != "^"]
        texts = [token.text for token in shown]
        if not texts:
            return base
        if set(texts) == {"'"}:
            for _ in texts:
                base = branch("prime", at, base)
            return base
        if texts in (["T"], ["t"], ["⊤"]):
            return branch("transpose", at, base, text=texts[0])
        if texts[-1] in ("T", "⊤") and texts[:-1] in (["-"], ["-", "1"]) and base.text != "e":
            inverse = branch("neg", at, Node("num", at, "1"))
            return branch("pow", at, branch("transpose", at, base, text=texts[-1]), inverse)
        return branch("pow", base.at, base, self.whole(tokens, at))


def _is_design(node: Node) -> bool:
    """Whether this is the 1 x of [1 x], which is two columns and no product."""
    return node.kind == "mul" and node.args[0].text == "1" and all(arg.kind == "name" for arg in node.args[1:])


def _label_length(shown: list[Token]) -> int:
    """How many tokens at the start of a superscript are part of the name."""
    kinds = [token.kind for token in shown]
    if kinds in (["+"], ["†"]) or kinds[:1] == ["*"]:
        return 1
    if kinds == ["letter"] and shown[0].text.startswith(r"\mathrm"):
        return 1
    if kinds[:1] == ["("] and ")" in kinds:
        length = kinds.index(")") + 1
        inside = "".join(token.text for token in shown[1 : length - 1])
        rest = [token.text for token in shown[length:] if token.kind != "^"]
        if (POSITION.fullmatch(inside) or inside.startswith(r"\mathrm")) and rest in ([], ["T"], ["⊤"], ["2"], ["'"]):
            return length
    return 0
