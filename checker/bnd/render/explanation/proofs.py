"""The proof of a whole theorem: its choices, its goals in turn, and the letters that it brings in."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from bnd.analysis.tidying import compacted
from bnd.derivation.results import Checked
from bnd.elaborate.model import Origin
from bnd.kernel.certificate import Certificate
from bnd.kernel.check import Visit, check
from bnd.kernel.constants import BOUND, threshold_at
from bnd.kernel.context import Context
from bnd.kernel.quantifiers import TOLERANCE, approach, level
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import TWO, ZERO, Term, ln, subterms
from bnd.kernel.theories.logic import asked
from bnd.render.explanation.argument import Narrator
from bnd.render.explanation.citing import Labels, Notes, all_within, axioms_of
from bnd.render.explanation.claims import clamped_scales
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import (
    Definition,
    Paragraph,
    Part,
    endings,
    joined,
    listed,
    mapped,
    mentions,
    opened,
    optional,
    respelled,
    say,
)
from bnd.render.explanation.sizes import Sizes, is_in_range
from bnd.render.explanation.spelling import Spelling
from bnd.render.explanation.summation import told_index
from bnd.render.statement import as_written

_PEAKS = (
    "The weights that multiply a sum below each add up to at most 1 over its range. So by pigeonhole, "
    "at some index the term has its share of the sum for the mean of these weights: call it {}."
)


class Telling:
    def __init__(self, checked: Checked, certificate: Certificate, labels: Labels) -> None:
        self.block, self.certificate, self.labels = checked.block, certificate, labels
        self.narrator, self.spelling = Narrator(self._goals), Spelling(checked)
        self.visits = check(self.block.statement, certificate).trace
        self._notes: Notes = {key: (label,) for key, label in labels.items()}
        self.body = respelled(self.narrator.proof(self.visits, self._notes).body, self.spelling)

    def _goals(self, visit: Visit) -> tuple[Paragraph, ...]:
        context = visit.context
        goals = context.statement.goals
        sizes = self.narrator.sizes = Sizes(context, list(goals))
        body, routine = [], []
        for position, (goal, origin, branch) in enumerate(
            zip(goals, self.block.goals, visit.branches, strict=True)
        ):
            label = self.labels.get(("proved", position), "")
            if branch is None or (not label and _goes_without_saying(goal, origin.role, branch)):
                continue
            told = (self.narrator.proof if label else self.narrator.aside)(branch, self._notes)
            if not (label or told.body or told.reasons):
                routine.append(goal.claim)
                continue
            words = _reading(goal, branch[0].context) if label else [_duty(goal, origin)]
            if label and told.is_chain and goal.claim.left.op != "abs":
                words = []
            if goal.claim.plain and not told.body:
                told = told._replace(reasons=told.reasons or ("the assumptions",))
            is_void = goal.when and not told.is_needed and not told.body and not goal.claim.plain
            body.append(
                opened(
                    joined(words),
                    told.finished("This case cannot arise" if is_void else "This follows"),
                    label,
                )
            )
        opening = [*self._choices(context, sizes), optional("The assumptions give {}, as needed.", routine)]
        return (Paragraph(joined(opening)), *body) if any(opening) else tuple(body)

    def _choices(self, context: Context, sizes: Sizes) -> Iterator[Part]:
        found = [choice.scale for choice in context.statement.choices if not choice.value]
        values = [Claim(s, "=", sizes.tidied(context.values[s])) for s in found]
        ways = ["rounded up"] * any(s.integer for s in found)
        ways += ["replaced by 1"] * any(not is_in_range(context, s, context.values[s]) for s in found)
        yield optional(
            "Choose {}" + f", {' or '.join(ways)} where the range asks for it" * bool(ways) + ".", values
        )
        shown = [goal.claim for p, goal in enumerate(context.statement.goals) if ("proved", p) in self.labels]
        loose = any(claim.op == "<~" for claim in shown)
        known = [s for s in context.values if loose and ln(s) in sizes.known and s.op != "positive"]
        doubtful = [s for s in found if not is_in_range(context, s, context.values[s])]
        leaving = [
            s for s in (*doubtful, *clamped_scales(self.block.statement)) if s in known and not s.integer
        ]
        rounded = [s for s in known if s.integer]
        cause = "Keeping to the range changes" if leaving else "Rounding changes"
        cause = "Keeping to the range and rounding change" if leaving and rounded else cause
        yield optional(f"{cause} {{}} by a constant factor at most.", [*leaving, *rounded])
        degrees = [name for name in context.region.limits if name.op == "degree"]
        polys = [scale for name in degrees for scale, value in context.values.items() if name in value.free]
        if len(set(polys)) > 1 and len(degrees) > 1:
            yield say("The degrees in the choices of {} are fixed in this order.", listed(polys))

    def _remainders(self) -> Iterator[Part]:
        """The hypotheses with O terms as the proof reads them, if it mentions a remainder."""
        statement, origins = self.block.statement, self.block.hypotheses
        lines = {("general", p): line for p, line in enumerate(statement.general)}
        lines |= {
            ("hypothesis", p): h
            for p, h in enumerate(statement.hypotheses)
            if origins[p] not in self.block.general
        }
        read = {key: line for key, line in lines.items() if line.written and TOLERANCE not in line.free}
        names = {name for line in read.values() for name in line.claim.free - as_written(line).claim.free}
        if mentions(self.body).isdisjoint(self.spelling(name) for name in names if name.has_unknown):
            return
        readings: dict[str, list[Claim]] = {}
        for key in filter(self.labels.__contains__, read):
            readings.setdefault(self.labels[key], []).append(read[key].claim)
        for label, claims in readings.items():
            equal = [c for c in claims if c.op == "<=" and Claim(c.right, "<=", c.left) in claims]
            claims = [Claim(c.left, "=", c.right) for c in equal[:1]] + [c for c in claims if c not in equal]
            yield mapped(say("By {}, {}.", label, listed(claims)), self.spelling)

    def _readings(self) -> Iterator[Part]:
        """What the O terms of the hypotheses, and the chosen parameters, come to."""
        yield from self._remainders()
        if (
            self.certificate.is_bounded
            and self.block.statement.hypotheses != self.visits[0].context.statement.hypotheses
        ):
            yield say("Let {} exceed the implied constants of the hypotheses.", Claim(TWO, "<=", BOUND))
        if tolerance := self.certificate.tolerance:
            yield say(
                "Beyond some {}, the hypotheses hold, each limit to within {}.",
                threshold_at(tolerance),
                tolerance,
            )
        chosen = [choice.scale for choice in self.block.statement.constants if not choice.value]
        values = zip(chosen, self.certificate.constants, strict=False)
        yield optional("Take {}.", [Claim(name, "=", compacted(value)) for name, value in values])

    def letters(self, names: Names) -> Iterator[Part]:
        """Introduces the letters that the body, already written with `names`, has used."""
        statement, limits = self.block.statement, self.visits[0].context.region.limits
        places: list[tuple[Part, tuple[Term, ...]]] = [
            (self.labels.get(("hypothesis", p), ""), (h.claim.left, h.claim.right))
            for p, h in enumerate(statement.hypotheses)
        ]
        places += [(say("the choice of {}", c.scale), (c.value,)) for c in statement.choices if c.value]
        places += [
            (self.labels.get(("proved", p), ""), (g.claim.left, g.claim.right))
            for p, g in enumerate(statement.goals)
        ]
        yield from self._readings()
        fixed = dict(self.certificate.fixed)
        powers: dict[Term, Part] = {}
        for place, terms in places:
            for part in subterms(*terms):
                degree = part.args[1] if part.op == "pow" else part
                if place and part.op == "pow" and degree.op == "degree" and degree in (*names.given, *fixed):
                    powers.setdefault(
                        degree, say("{} in {}", part.args[0] ** fixed.get(degree, degree), place)
                    )
        yield optional("Write the polynomial factors as {}.", powers.values())
        picked = [(kind, name) for name, (_, kind) in limits.items() if name in names.given and kind != "any"]
        groups = [
            say("{} {} enough", listed(Claim(ZERO, "<", n) if kind == "small" else n for _, n in group), kind)
            for kind, group in groupby(picked, key=lambda pair: pair[0])
        ]
        theirs = any(
            kind == "large" and name in h.free for kind, name in picked for h in statement.hypotheses
        )
        if picked:
            order, why = (
                ", in this order," * (len(picked) > 1),
                "; a hypothesis still holds with a higher degree",
            )
            yield say("Take{} {}{}.", order, joined(groups, ", then "), why * theirs)
        constants = [letter for term, letter in names.given.items() if term.op == "hidden"]
        yield optional("The implied constants, written {}, are at least 1.", constants)
        tiers = sorted((term for term in names.given if term.op == "tier"), key=level)
        wording = "Fix {} in turn, each" if len(tiers) > 1 else "Fix {}"
        yield optional(
            wording + " large compared with the constants before it.", [names.given[t] for t in tiers]
        )
        yield optional("Put {}.", map(Definition, names.abbreviate()))
        indices = [term for term in names.given if term.op == "index"]
        yield from filter(None, map(told_index, indices))
        yield optional(_PEAKS, [say("{} in {}", i, i.args[0]) for i in indices if not told_index(i)])


def _reading(goal: Goal, context: Context) -> list[Part]:
    """What is to be shown, where that has a constant, a tolerance or a threshold of its own."""
    limits = [asked(context, claim) for claim in goal.within if approach(claim)]
    if not (limits or goal.written):
        return []
    return [say("We show that {}{}.", asked(context, goal.claim), optional(" once {}", limits))]


def _duty(goal: Goal, origin: Origin) -> Part:
    claim = joined([goal.claim, *endings(goal)])
    if origin.role == "range":
        return say("A choice is indeed in range: {}.", claim)
    if origin.role == "condition":
        return say("The choices have to give {}.", claim)
    return say("To use {}, we need {}.", origin.owner, claim)


def _goes_without_saying(goal: Goal, role: str, visits: list[Visit]) -> bool:
    """A duty that is evident from the assumptions, or a range that takes no hypothesis."""
    context = visits[0].context
    if role != "range":
        return goal.claim.plain and goal.claim.op != "<~" and context.holds(goal.claim)
    axioms = [axiom for visit in all_within(visits) for axiom in axioms_of(visit)]
    return all(axiom.rule != "hypothesis" for axiom in axioms)
