"""Puts one link of a chain to the kernel, in a setting, and in each reading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, product

from derive.errors import InputError
from derive.kernel import Status, Verdict, judge, unfold
from derive.notes.knowledge import Knowledge, defined_name
from derive.notes.links import Link
from derive.notes.settings import Setting, Settings
from derive.notes.sides import Side, names_in
from derive.reader.setting import read
from derive.reader.statements import Line
from derive.reader.syntax import Node, Reading, Unreadable, branch
from derive.reader.usage import has_index_letter
from derive.terms import NOUGHT, ONE, Context, Misfit, Relation

MAX_FORMS = 12
REMEMBERED = 1024
"""Readings and verdicts kept, as notes repeat their formulas."""


@dataclass(frozen=True)
class Attempt:
    setting: Setting
    claim: Relation
    context: Context
    note: str = ""
    """What is unusual about the reading."""

    @cached_property
    def definitions_fit(self) -> bool:
        try:
            return all(definition.body.shape == definition.head.shape for definition in self.context.definitions)
        except Misfit:
            return False

    @cached_property
    def fits(self) -> bool:
        return _fits(self.claim) and self.definitions_fit

    @property
    def facts_fit(self) -> bool:
        return all(map(_fits, self.context.facts))

    @property
    def unfolded(self) -> Relation:
        return replace(self.claim, left=unfold(self.claim.left, self.context))

    @cached_property
    def quick(self) -> Verdict:
        return self._verdict(search=False)

    @cached_property
    def thorough(self) -> Verdict:
        return self.quick if self.quick.status is not Status.UNKNOWN else self._verdict(search=True)

    def _verdict(self, search: bool) -> Verdict:
        # An equal claim that was judged before may be spelled otherwise.
        return replace(_judged(self.claim, self.context, search), claim=self.claim)


def _fits(relation: Relation) -> bool:
    try:
        return len({side.shape for side in (relation.left, relation.right) if side != NOUGHT}) < 2
    except Misfit:
        return False


@lru_cache(maxsize=REMEMBERED)
def _judged(claim: Relation, context: Context, search: bool) -> Verdict:
    # Points that meet several equations are hard to find, and not worth a long search.
    return judge(claim, context, search=search, effort=0.04 if len(context.facts) > 1 else 0.25)


@lru_cache(maxsize=REMEMBERED)
def _meaning(
    claim: Node, given: tuple[Node, ...], extra: tuple[Node, ...], reading: Reading, _fonts: tuple[str, ...]
) -> tuple[Relation, Context] | str:
    """The claim with its context, or why it cannot be read. Of `given`, what cannot be read is left out.

    Nodes that differ only in their fonts are equal, but are not read alike, so the fonts are part of the key.
    """
    lines = {str(k): Line(node, str(k)) for k, node in enumerate(given)}
    while True:
        try:
            found = read(
                [Line(claim, "claim")], [*lines.values(), *[Line(node, "extra") for node in extra]], reading=reading
            )
        except Unreadable as error:
            if not lines.pop(error.source, None):
                return error.problem
        except InputError as error:
            return str(error)
        else:
            relations = found.subjects[0]
            assert isinstance(relations, tuple)
            return relations[0], found.context


class Attempts(Settings):
    def __init__(self, link: Link, knowledge: Knowledge) -> None:
        super().__init__(link, knowledge)
        self.problem = ""
        """Why the link could not be read, if it could not."""
        self._made: dict[tuple[object, ...], Attempt | None] = {}

    @property
    def was_read(self) -> bool:
        return any(self._made.values())

    def attempt(
        self,
        setting: Setting,
        forms: tuple[Node, Node] | None = None,
        layout: str = "gradient",
        shapes: bool = True,
        extra: Sequence[Line] = (),
    ) -> Attempt | None:
        key = (setting, forms, layout, shapes, *extra)
        if key not in self._made:
            self._made[key] = self._read(setting, forms, layout, shapes, extra)
        return self._made[key]

    def _read(
        self, setting: Setting, forms: tuple[Node, Node] | None, layout: str, shapes: bool, extra: Sequence[Line]
    ) -> Attempt | None:
        link, known = self.link, self.knowledge
        names = setting.names | link.names
        # The w of a line is not the vector w of an earlier section.
        shapes = shapes and (
            link.has_matrices or any(each.has_matrices for each in setting.definitions + setting.premises)
        )
        definitions = [each for each in setting.definitions if each.suits(link.calls)]
        given = (*known.background(names, shapes, link.iterates), *definitions, *setting.premises)
        functions = {defined_name(each.node.args[0]) for each in definitions if each.node.args[0].kind == "call"}
        oblong = known.designs & names & {"X", r"\tilde{X}", r"\Phi"} if shapes else set()
        reading = Reading(layout=layout, values=frozenset((known.values & names) - functions), oblong=frozenset(oblong))  # type: ignore[arg-type]
        sides = forms or (link.left.node, link.right.node)
        claim = branch("chain", 0, *sides, text="=" if link.sign in "≈≔≕" else link.sign)
        nodes = tuple(each.node for each in given)
        fonts = tuple(part.font for node in (claim, *nodes) for part in node.walk())
        found = _meaning(claim, nodes, tuple(line.node for line in extra), reading, fonts)
        if isinstance(found, str):
            self.problem = found
            return None
        note = "in another reading" if forms else "with gradients as rows" if layout != "gradient" else ""
        return Attempt(setting, *found, note)

    def readings(self, setting: Setting) -> Iterator[Attempt]:
        """The link as it could also be meant."""
        sides = self.link.left, self.link.right
        forms = list(product(self._forms(sides[0]), self._forms(sides[1])))[1:MAX_FORMS]
        forms += self._with_small_means()
        first = self.attempt(setting)
        if first and not first.definitions_fit:
            return
        if first and (not first.fits or {"x", "X"} <= self.link.names):
            turned = [(_as_rows(sides[0].node, names), _as_rows(sides[1].node, names)) for names in self._rows(first)]
            turned = [each for each in dict.fromkeys(turned) if each != (sides[0].node, sides[1].node)]
            forms = turned + forms[: MAX_FORMS if first.fits or not turned else 0]
        for each in forms:
            if found := self.attempt(setting, each):
                yield found
        if (
            self.link.has_derivative
            and first
            and any(symbol.shape.rows.letters for symbol in first.claim.left.free | first.claim.right.free)
        ):
            for layout in ("rows", "jacobian"):
                if (found := self.attempt(setting, layout=layout)) and found.claim != first.claim:
                    yield found

    def _forms(self, side: Side) -> list[Node]:
        # Σxy − x̄ȳ has lost its n, if the author writes Σx² − n x̄² elsewhere. Σ y_i − ȳ may only have lost its brackets.
        is_closed = self.knowledge.closes_sums and side.subtracts_product_of_means
        return [form for form in side.forms if not (is_closed and form == side.running_form)]

    def _with_small_means(self) -> list[tuple[Node, Node]]:
        """With x̄ for X̄, where the data is x_i and X has no other use."""
        nodes = self.link.left.node, self.link.right.node
        if "bar" not in self.link.kinds or not any({name, name.upper()} <= self.link.names for name in "xy"):
            return []
        left, right = map(_small_means, nodes)
        is_used = (names_in(left) + names_in(right)).keys() & set("XY")
        return [] if is_used or any(map(self.knowledge.definition, "xy", [(), ()])) else [(left, right)]

    def _rows(self, first: Attempt) -> list[set[str]]:
        """The vectors that may be rows: x_i, and any that the document has not used as a column."""
        known = self.knowledge
        vectors = [
            s.name for s in first.claim.left.free | first.claim.right.free if s.shape.cols == ONE != s.shape.rows
        ]
        vectors += filter(known.is_parameter, self.link.names)
        unsettled = sorted({name for name in vectors if known.columns[name] <= 0 and name not in known.shapes})
        return [set(), set(unsettled), *[{name} for name in unsettled[:3]]] if not first.fits else [set()]

    def fitting(self, setting: Setting) -> Attempt | None:
        """The first reading in which the shapes fit."""
        first = self.attempt(setting)
        if not first or first.fits:
            return first
        others = chain(self.readings(setting), filter(None, [self.attempt(setting, shapes=False)]))
        return next((each for each in others if each.fits), None)

    def proof(self, settings: Sequence[Setting], other_readings: bool = False) -> Attempt | None:
        for setting in self.hopeful(settings):
            first = self.attempt(setting)
            # The facts may be those of an earlier example, which no point in general position meets.
            if first and first.fits and first.context.facts and not setting.premises and not first.quick:
                bare = replace(first, context=replace(first.context, facts=()))
                first = bare if bare.quick else first
            for attempt in self.readings(setting) if other_readings else [first] if first else []:
                if attempt.fits and attempt.quick:
                    return attempt
        return None

    def loose_proof(self) -> Attempt | None:
        """A proof that sets the document's shapes aside, where they do not fit: letters are used again."""
        for setting in self.hopeful(self.by_definitions + self.by_premises[:1]):
            first = self.attempt(setting)
            if (
                first
                and not first.fits
                and (loose := self.attempt(setting, shapes=False))
                and loose.fits
                and loose.quick
            ):
                return replace(loose, note="with the shapes that fit")
        return None


def _small_means(node: Node) -> Node:
    if node.kind == "bar" and node.args[0].spelled in ("X", "Y"):
        return node.having(replace(node.args[0], text=node.args[0].text.lower()))
    return node.having(*map(_small_means, node.args)) if node.args else node


def _as_rows(node: Node, names: set[str]) -> Node:
    """With these vectors as rows; if there are none, with each x_i as a row, as in x_i β."""

    def is_row(name: Node) -> bool:
        is_point = name.text in ("x", "X") and has_index_letter(name) and len(name.sub + name.sup.strip("()")) == 1
        return name.kind == "name" and (name.spelled in names if names else is_point)

    if node.kind in ("transpose", "prime") and is_row(node.args[0]):
        return node.args[0]
    if is_row(node):
        return branch("transpose", node.at, node, text="⊤")
    if node.kind == "call" and any(is_row(part) for part in node.args[0].walk()):
        node = branch("mul", node.at, *node.args)
    return node.having(*[_as_rows(arg, names) for arg in node.args]) if node.args else node
