"""Chooses the definitions and earlier equations with which to try one link, the plainest first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.notes.knowledge import Knowledge, Statement, defined_name
from derive.notes.links import Link
from derive.notes.sides import CONSTANTS

SINGLE_PREMISES = 2
JOINT_PREMISES = 3
_SIZES = frozenset("pdq")
_RESPONSES = frozenset("yY")
"""The model y = Xβ + ε does not make the data depend on β."""


@dataclass(frozen=True)
class Setting:
    definitions: tuple[Statement, ...] = ()
    premises: tuple[Statement, ...] = ()

    @cached_property
    def names(self) -> set[str]:
        return {name for statement in (*self.definitions, *self.premises) for name in statement.names}


def _distinct(settings: Iterable[Setting]) -> list[Setting]:
    first: dict[frozenset[Statement], Setting] = {}
    for setting in settings:
        first.setdefault(frozenset((*setting.definitions, *setting.premises)), setting)
    return list(first.values())


class Settings:
    def __init__(self, link: Link, knowledge: Knowledge) -> None:
        self.link, self.knowledge = link, knowledge

    @cached_property
    def _restates_a_loss(self) -> bool:
        """Whether the link gives a function of the parameters again, for which their estimates do not matter."""
        link, known = self.link, self.knowledge
        name = defined_name(link.left.node) if link.first else ""
        old = known.definition(name, ()) if name and not known.is_parameter(name) else None
        free = [
            {each for each in names if each in known.variables and "hat" not in each}
            for names in (old.needs if old else (), link.right.names)
        ]
        return all(free)

    @cached_property
    def by_definitions(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        if link.has_derivative:
            # What depends on the variable must be put in, and the variable itself must not.
            kept = link.variables | _RESPONSES
            choices = [
                known.closure(link.names, kept | known.parameters() | {"X", "x"}),
                known.closure(link.names, kept),
            ]
        elif self._restates_a_loss:
            choices = [known.unfolding(link.left.names, link.right.names, keep=known.variables)]
            choices.append(known.closure(link.names, known.variables | {"X", "x"}))
        else:
            needed = known.unfolding(link.left.names, link.right.names)
            choices = [*([needed, []] if link.first else [[], needed])]
            choices += [known.closure(link.names, keep={"X"}), known.closure(link.names)]
            choices += [known.closure(link.names, values=True)] if link.left.is_numeric or link.right.is_numeric else []
        return _distinct(Setting(tuple(choice)) for choice in choices)

    @cached_property
    def with_listed_data(self) -> Setting | None:
        """For Σxᵢyᵢ = 11, the lists of numbers on its own line, if they give all its names."""
        link, known = self.link, self.knowledge
        if not (link.first and link.right.is_numeric and link.left.kinds & {"sum", "bar"}) or link.right.is_zero:
            return None
        latest = [each for name in sorted(link.names) for each in known.definitions.get(name, [])[-1:]]
        lists = [each for each in latest if each.is_list and each.line == known.line]
        return Setting(tuple(lists)) if lists and len(lists) == len(link.names) else None

    @cached_property
    def by_other_definitions(self) -> list[Setting]:
        """With one name as it was defined earlier, or as it is defined next."""
        found = []
        base = next((setting.definitions for setting in self.by_definitions if setting.definitions), ())
        for current in base[:3]:
            name = defined_name(current.node.args[0])
            for other in self.knowledge.versions(name)[1:3] if name not in _RESPONSES else ():
                kept = {defined_name(each.node.args[0]) for each in base} | self.knowledge.variables | _RESPONSES
                further = self.knowledge.closure(other.needs, kept | self.link.names)
                found.append(Setting((*[other if each is current else each for each in base], *further)))
        return found

    @cached_property
    def by_premises(self) -> list[Setting]:
        link, known = self.link, self.knowledge
        if self._restates_a_loss:
            return []
        reach = (link.names | self.by_definitions[-1].names) - CONSTANTS
        related = [each for each in known.related(reach) if link.first or not each.implied]
        # A premise with a name that the line lacks is of use only beside another, to eliminate that name.
        within = [each for each in related if each.names - CONSTANTS <= reach]
        if link.has_derivative:
            solved = filter(None, (known.definition(name, ()) for name in sorted(known.variables & reach)))
            joint = [each.as_fact for each in solved if each.needs] + [each for each in within if not each.implied]
            return [Setting(self.by_definitions[0].definitions, tuple(joint[:JOINT_PREMISES]))] if joint else []
        closest = sorted(within, key=lambda each: len((each.names ^ link.names) - CONSTANTS))[:SINGLE_PREMISES]
        just_set_to_zero = [each for each in related[:1] if each.has_derivative]
        current = [each for each in related if (each.original or each.node) not in known.rewritten]
        system = [each for each in current if all(map(known.is_parameter, each.names - CONSTANTS - reach))]
        choices = [*[[each] for each in closest + just_set_to_zero], system[:2], system[:JOINT_PREMISES]]
        return _distinct(self._with(premises) for premises in choices if premises)

    def _with(self, premises: Sequence[Statement]) -> Setting:
        known, names = self.knowledge, {name for premise in premises for name in premise.names}
        if len(premises) > 1 or premises[0].has_derivative:
            definitions = known.closure(names | self.link.names, known.parameters() | _RESPONSES)
        else:
            definitions = known.unfolding(self.link.names, names, keep=_RESPONSES)
        return Setting(tuple(definitions), tuple(premises))

    def by_each_premise(self) -> list[Setting]:
        """Every recent equation by itself, however unlike the line it is."""
        return [self._with([each]) for each in self.knowledge.related(self.link.names)]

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
        return [
            each
            for each in settings
            if not self.loose_names(each)
            and (not self.link.is_value or self._gives_values(each))
            and (each == self.by_definitions[0] or not self._brings_new_names(each))
        ]

    def _brings_new_names(self, setting: Setting) -> bool:
        """Whether a name is given again in terms of others that the setting lacks: then it is most likely redefined."""
        link = self.link
        if not link.first or link.left.node.kind == "bar" or not defined_name(link.left.node):
            return False
        spoken_of = {name.lower() for name in (*setting.names, *link.left.names, *CONSTANTS, *_SIZES)}
        return not link.has_derivative and any(name.lower() not in spoken_of for name in link.right.names)

    def _gives_values(self, setting: Setting) -> bool:
        """Whether a setting could show that w = 1.1: it has no data but what it defines."""
        defined = {defined_name(each.node.args[0]) for each in setting.definitions}
        return all(name in defined or name == "I" or self.knowledge.is_parameter(name) for name in setting.names)
