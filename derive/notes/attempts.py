"""Puts one link of a chain to the kernel, in each setting that the document allows, the plainest first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, product

from derive.errors import InputError
from derive.kernel import Status, Verdict, judge
from derive.notes.knowledge import Knowledge, Statement, defined_name
from derive.notes.links import Link
from derive.notes.sides import CONSTANTS
from derive.reader.setting import read
from derive.reader.statements import Line
from derive.reader.syntax import Node, Reading, Unreadable, branch
from derive.reader.usage import has_index_letter
from derive.terms import NOUGHT, ONE, Context, Misfit, Relation

_SIZES = frozenset("pdq")
MAX_FORMS = 12
SINGLE_PREMISES = 2
JOINT_PREMISES = 3


@dataclass(frozen=True)
class Setting:
    definitions: tuple[Statement, ...] = ()
    premises: tuple[Statement, ...] = ()

    @cached_property
    def names(self) -> set[str]:
        return {name for statement in (*self.definitions, *self.premises) for name in statement.names}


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
        try:
            shapes = {side.shape for side in (self.claim.left, self.claim.right) if side != NOUGHT}
        except Misfit:
            return False
        return len(shapes) < 2 and self.definitions_fit

    @cached_property
    def quick(self) -> Verdict:
        return _judged(self.claim, self.context, False)

    @cached_property
    def thorough(self) -> Verdict:
        return self.quick if self.quick.status is not Status.UNKNOWN else _judged(self.claim, self.context, True)


@lru_cache(maxsize=512)
def _judged(claim: Relation, context: Context, search: bool) -> Verdict:
    """Notes repeat their lines. Points that meet several equations are hard to find, and not worth a long search."""
    return judge(claim, context, search=search, effort=0.04 if len(context.facts) > 1 else 0.25)


class Attempts:
    def __init__(self, link: Link, knowledge: Knowledge) -> None:
        self.link, self.knowledge = link, knowledge
        self.problem = ""
        """Why the link could not be read, if it could not."""
        self._made: dict[tuple[object, ...], Attempt | None] = {}

    @cached_property
    def by_definitions(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        numeric = link.left.is_numeric or link.right.is_numeric
        if link.has_derivative:
            # What depends on the variable must be put in, and the variable itself must not.
            kept = link.variables | {"y", "Y"}
            choices = [
                known.closure(link.names, kept | known.parameters() | {"X", "x"}),
                known.closure(link.names, kept),
            ]
        else:
            needed = known.unfolding(link.left.names, link.right.names)
            choices = [*([needed, []] if link.first else [[], needed]), known.closure(link.names)]
            choices += [known.closure(link.names, values=True)] if numeric else []
        settings = {frozenset(choice): Setting(tuple(choice)) for choice in reversed(choices)}
        return [settings[key] for key in dict.fromkeys(map(frozenset, choices))]

    @cached_property
    def by_other_definitions(self) -> list[Setting]:
        """With one name as it was defined earlier, or as it is defined next."""
        found = []
        base = next((setting.definitions for setting in self.by_definitions if setting.definitions), ())
        for current in base[:3]:
            name = defined_name(current.node.args[0])
            for other in self.knowledge.versions(name)[1:3] if name not in ("y", "Y") else ():
                kept = {defined_name(each.node.args[0]) for each in base} | self.knowledge.variables | {"y", "Y"}
                further = self.knowledge.closure(other.needs, kept | self.link.names)
                found.append(Setting((*[other if each is current else each for each in base], *further)))
        return found

    @cached_property
    def by_premises(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        reach = (link.names | self.by_definitions[-1].names) - CONSTANTS
        related = [each for each in known.related(reach) if link.first or not each.implied]
        if link.has_derivative:
            solutions = [
                found.as_fact
                for name in sorted(known.variables & reach)
                if (found := known.definition(name, ())) and found.needs
            ]
            joint = (*solutions, *[each for each in related if not each.implied and each.names - CONSTANTS <= reach])
            return [Setting(self.by_definitions[0].definitions, joint[:JOINT_PREMISES])] if joint else []
        # A premise with a name that the line lacks is of use only beside another, to eliminate that name.
        own = link.names - CONSTANTS
        within = [each for each in related if each.names - CONSTANTS <= reach]
        closest = sorted(within, key=lambda each: len((each.names - CONSTANTS) ^ own))[:SINGLE_PREMISES]
        current = [each for each in related if (each.original or each.node) not in known.rewritten]
        system = [each for each in current if all(map(known.is_parameter, each.names - CONSTANTS - reach))]
        # The ∂E/∂w = 0 just before the line.
        closest += [each for each in related[:1] if each.has_derivative and each not in closest]
        found = []
        for premises in (*[[each] for each in closest], system[:2], system[:JOINT_PREMISES]):
            names = {name for premise in premises for name in premise.names}
            if len(premises) > 1 or any(premise.has_derivative for premise in premises):
                definitions = known.closure(names | link.names, known.parameters() | {"y", "Y"})
            else:
                definitions = known.unfolding(link.names, names, keep={"y", "Y"})
            found.append(Setting(tuple(definitions), tuple(premises)))
        return list({(frozenset(s.definitions), frozenset(s.premises)): s for s in found if s.premises}.values())

    def by_each_premise(self) -> list[Setting]:
        """Every recent equation by itself, however unlike the line it is."""
        known, names = self.knowledge, self.link.names
        kept = known.parameters() | {"y", "Y"}
        return [Setting(tuple(known.closure(each.names | names, kept)), (each,)) for each in known.related(names)]

    def loose_names(self, setting: Setting) -> list[str]:
        """The names that occur once, and that the setting says nothing of. They cannot cancel."""
        if self.link.has_derivative or self.link.sign != "=":
            return []
        spoken_of = setting.names
        return [name for name in self._single_names if name not in spoken_of]

    @cached_property
    def _single_names(self) -> list[str]:
        names = self.link.left.names + self.link.right.names
        standing = self.knowledge.background(set(names), shapes=False)
        spoken_of = CONSTANTS.union(_SIZES, *[fact.names for fact in standing])
        # β₀ may be an entry of β, and x_i a row of X.
        letters = {name: re.sub(r"_\d$", "", name).lower() for name in names}
        times = Counter(letters[name] for name in names.elements())
        return [name for name in names if name not in spoken_of and times[letters[name]] == 1]

    def hopeful(self, settings: Sequence[Setting]) -> list[Setting]:
        return [setting for setting in settings if not self.loose_names(setting)]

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
        given = [
            each.for_reader for each in (*known.background(names, shapes), *setting.definitions, *setting.premises)
        ]
        functions = {
            defined_name(each.node.args[0]) for each in setting.definitions if each.node.args[0].kind == "call"
        }
        oblong = known.designs & names & {"X", r"\Phi"} if shapes else set()
        reading = Reading(layout=layout, values=frozenset((known.values & names) - functions), oblong=frozenset(oblong))  # type: ignore[arg-type]
        claim = Line(
            branch(
                "chain", 0, *(forms or (link.left.node, link.right.node)), text="=" if link.sign in "≈≔≕" else link.sign
            ),
            "claim",
        )
        while True:
            try:
                found = read([claim], [*given, *extra], reading=reading)
                break
            except InputError as error:
                culprit = error.source if isinstance(error, Unreadable) else ""
                if not any(line.source == culprit for line in given):
                    self.problem = error.problem if isinstance(error, Unreadable) else str(error)
                    return None
                given = [line for line in given if line.source != culprit]
        relations = found.subjects[0]
        assert isinstance(relations, tuple)
        note = "in another reading" if forms else "with gradients as rows" if layout != "gradient" else ""
        return Attempt(setting, relations[0], found.context, note)

    def readings(self, setting: Setting) -> Iterator[Attempt]:
        """The link as it could also be meant."""
        sides = self.link.left, self.link.right
        forms = list(product(sides[0].forms, sides[1].forms))[1:MAX_FORMS]
        first = self.attempt(setting)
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
