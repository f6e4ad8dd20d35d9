"""Folds a certificate into the steps that a person states: claims on the way, inductions and cases.

Arithmetic between them is not told. What it draws on is gathered, and cited for the next step that is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from bnd.kernel.binders import has_range
from bnd.kernel.certificate import (
    AskSolver,
    Axiom,
    Cases,
    Combination,
    Compact,
    Explicit,
    Goals,
    Have,
    Induction,
    Instantiate,
    Pointwise,
    Preparation,
    Products,
    Recall,
)
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.induction import line_of, naming
from bnd.kernel.quantifiers import CONSTANT, GOAL_TIER, PLACEHOLDERS, TOLERANCE, tier
from bnd.kernel.statement import Claim, Goal, Hypothesis
from bnd.kernel.terms import ZERO, Term, exp, subterms
from bnd.kernel.theories.extremes import candidates
from bnd.kernel.theories.logic import asked
from bnd.render.explanation import shapes, steps
from bnd.render.explanation.bounding import bounded
from bnd.render.explanation.citing import (
    DENIAL,
    TACIT,
    Case,
    Notes,
    Reasons,
    all_within,
    axioms_of,
    by_signs,
    is_routine,
    lines_used,
    neat,
    neat_term,
    reasons_for,
    rule_words,
)
from bnd.render.explanation.drafts import Place, ProofDraft, Told
from bnd.render.explanation.exact import exact_chain
from bnd.render.explanation.integrals import told_bound
from bnd.render.explanation.leaves import Leaf, loosened
from bnd.render.explanation.means import exact_young
from bnd.render.explanation.prose import (
    CASE,
    Paragraph,
    Part,
    all_pieces,
    endings,
    is_a_label,
    joined,
    listed,
    mentions,
    opened,
    optional,
    pieces,
    preceded,
    say,
    substituted,
    tag,
)
from bnd.render.explanation.sizes import Exponents, Sizes
from bnd.render.explanation.substitution import CitedFact
from bnd.render.explanation.summation import rearrangement, told_lemma

INDUCTION = "the induction hypothesis"
SOLVER, MULTIPLIED = "the word of the solver z3", "products of the assumptions"
_BY_THE_ENDS = "the asymptotic expansions of both sides at the ends of the range, and continuity in between"
_MOST_CITED = 48  # by the chains of one tree; beyond that, the cases are named and their facts cited together
_INLINE = 40  # the size of a claim that can stand among the reasons for another
_UNREADABLE = 120  # the size of a step of arithmetic that is easier to redo than to read
_LINE_RULES = ("termwise", "integrated", "series_summed", "summed", "holder", "integral_holder")


class Narrator:
    def __init__(self, goals: Callable[[Visit], tuple[Paragraph, ...]]) -> None:
        self._goals = goals
        self._tags: dict[object, str] = {}
        self._supposed: set[Part] = set()  # reasons that may hold only because a claim is supposed to fail
        self._local: list[tuple[Part, Reasons]] = []
        self.sizes: Sizes  # set before the first goal

    def aside(self, visits: list[Visit], notes: Notes) -> Told:
        """For a claim on the way. Where it is arithmetic on formulas, what it rests on is enough."""
        told, goal = self.proof(visits, notes), visits[0].context.goal
        if not goal or goal.claim.has_unknown or (told.is_chain and not told.body[1:]):
            return told
        if not (told.body or told.splits) or not shapes.is_arithmetic(visits):
            return told
        axioms = [axiom for visit in all_within(visits) for axiom in axioms_of(visit)]
        chosen = [
            say("the choice of {}", a.args[0])
            for a in axioms
            if a.rule == "chosen" and isinstance(a.args[0], Term)
        ]
        return Told(reasons=(*lines_used(visits, notes), *chosen, *steps.tools(visits)), is_needed=True)

    def proof(self, visits: list[Visit], notes: Notes, in_induction: bool = False) -> Told:
        """Of the goal of its context."""
        context = visits[0].context
        with suppress(Rejected):
            if context.goal and (young := exact_young(Exponents(context), context.goal.claim)):
                return Told(reasons=(young,), is_needed=True)
        if context.goal and shapes.is_by_its_ends(visits, context.goal):
            return Told(reasons=(_BY_THE_ENDS,), is_needed=True)
        axioms = [axiom for visit in all_within(visits) for axiom in axioms_of(visit)]
        used = tuple(dict.fromkeys(axiom for axiom in axioms if axiom.rule in ("hypothesis", "proved")))
        return self._walk(visits, Place(notes, used, in_induction=in_induction), True)

    def _walk(self, visits: list[Visit], place: Place, is_new: bool = False) -> Told:
        """It `is_new` if more is known here than where a chain was last tried."""
        draft, tried = ProofDraft(place), visits[0].context
        for position, visit in enumerate(visits):
            rest = visits[position + 1 :]
            # Facts that were derived on the way may be what a chain lacked.
            is_due = visit.context is not tried and (not rest or shapes.splits_a_sum(visit))
            if is_new or is_due:
                tried = visit.context
                if chain := self._bounded(visit, rest, draft.place):
                    is_afresh = is_new and not draft.body
                    draft.pending = [own for own in draft.pending if is_a_label(own) and not is_afresh]
                    told = Told(chain, is_finished=True, is_needed=True, is_chain=True)
                    return self._ended(draft, visit, told)
            is_new = isinstance(visit.step, Have | Induction | Preparation) or shapes.applies(visit)
            if end := self._step(visit, rest, draft):
                return self._ended(draft, visit, end)
        raise Rejected("a proof has no end")

    def _bounded(self, visit: Visit, rest: list[Visit], place: Place) -> tuple[Paragraph, ...]:
        context = visit.context
        if not context.goal or place.is_denied or place.is_terse:
            return ()
        is_exact = context.goal.claim.op != "<~" and TOLERANCE not in context.goal.claim.free
        if any(isinstance(own.step, Induction) for own in (visit, *rest)):
            return ()
        if is_exact and (
            context.goal not in context.prefix.statement.goals or CONSTANT in context.goal.claim.free
        ):
            return ()
        exponents, facts = Exponents(context), []
        for rule, (position, *_) in place.axioms:
            assert isinstance(position, int)
            lines = context.statement.hypotheses if rule == "hypothesis" else context.statement.goals
            if position < len(lines) and all(map(context.holds, (line := lines[position]).when)):
                provided = line.provided if isinstance(line, Hypothesis) else line.within
                is_applied = any(
                    (axiom.rule, axiom.args[:1], case) == (rule, (position,), len(context.clause(axiom)) - 1)
                    for axiom, case in context.assumed
                    if axiom.rule == "hypothesis"
                )
                provided = tuple(c for c in provided if c not in context.goal.within and not is_applied)
                facts.append(CitedFact(line.claim, place.notes.get((rule, position), ()), provided))
        named = [case for case in context.assumed if case[0].rule not in TACIT and place.notes.get(case)]
        facts += [
            CitedFact(context.assumed[case], place.notes[case])
            for case in named
            if context.assumed[case].op == "<="
        ]
        facts += [
            CitedFact(neat(context, claim), place.notes[case])
            for case, claim in context.assumed.items()
            if case[0].rule == "comparison" and case in place.notes and not is_exact
        ]
        facts += _rules_on_sums(context, [visit, *rest])
        if is_exact:
            with suppress(Rejected, RecursionError):
                return (
                    ()
                    if place.in_a_case
                    else exact_chain(exponents, facts, shapes.is_one_sum([visit, *rest]))
                )
            return ()
        facts += [
            CitedFact(claim, (claim,)) for claim in context.goal.within if claim.free.isdisjoint(PLACEHOLDERS)
        ]
        for position in shapes.instantiated([visit, *rest]):
            line = context.statement.general[position]
            is_plain = not (line.provided or line.when) and line.free.isdisjoint(PLACEHOLDERS)
            if is_plain and (cited := place.notes.get(("general", position))) and len(line.indices) == 1:
                facts.append(CitedFact(line.claim, cited, (), line))
        goal = context.goal
        if any(part.op == "abs" for part in subterms(goal.claim.left)):
            goal = replace(goal, claim=replace(goal.claim, left=neat_term(context, goal.claim.left)))
        return bounded(exponents, self.sizes, list(dict.fromkeys(facts)), goal)

    def _derived_in(self, draft: ProofDraft, reason: Part, behind: Reasons = ()) -> Part:
        """Notes a reason that states a claim, which need not hold outside the present case."""
        self._supposed.update([reason] * draft.place.is_denied)
        self._local.append((reason, behind))
        return reason

    def _cited(self, context: Context, notes: Notes, case: Case, claim: Claim) -> Reasons:
        """A rule's instance, too, may need the present case."""
        reasons = reasons_for(context, notes, case, claim)
        if case not in notes and case[0].rule not in (*TACIT, "hypothesis", "proved", "chosen", "unclamped"):
            self._local += [(own, (rule_words(case[0].rule),)) for own in reasons if not isinstance(own, str)]
        return reasons

    def _outside(self, reasons: Iterable[Part], since: int) -> Reasons:
        """With what they rest on in place of the claims that were derived from this point on."""
        local = dict(self._local[since:])
        return tuple(
            own
            for reason in reasons
            for own in (self._outside(local[reason], since) if reason in local else (reason,))
        )

    def _ended(self, draft: ProofDraft, last: Visit, end: Told) -> Told:
        uncited = [own for own in draft.pending if not _is_cited(own, (*draft.body, *end.body))]
        if end.is_finished and last.context.goal and uncited:
            end = end._replace(body=preceded(say("We use {}.", listed(uncited)), end.body))
        draft.add(*end.body)
        reasons = () if end.is_finished else tuple(dict.fromkeys((*draft.pending, *end.reasons)))
        told = Told(
            (),
            reasons,
            end.splits,
            end.is_finished,
            end.is_needed or draft.denied_at is not None,
            end.is_chain,
        )
        inserted = []
        if draft.denied_at is not None and (draft.body[draft.denied_at :] or self._supposed & {*reasons}):
            draft.body = list(told._replace(body=tuple(draft.body)).finished("This is a contradiction"))
            inserted.append((draft.denied_at, _supposing(last.context)))
            told = Told(is_finished=True, is_needed=True)
        said = mentions([*draft.body, Paragraph(joined(reasons))]) if draft.constants else set()
        for spot in dict.fromkeys(spot for spot, _, _ in draft.constants):
            named = [(listed(own), of) for at, own, of in draft.constants if at == spot and said & {*own}]
            words = optional("Name the implied constants: {}.", [say("{} in {}", *own) for own in named])
            is_one = len(named) == 1 and isinstance(named[0][0], Term)
            inserted.insert(
                0, (spot, say("Let {} be the implied constant in {}.", *named[0]) if is_one else words)
            )
        for spot, words in sorted(inserted, key=lambda pair: pair[0])[::-1]:
            draft.body[spot:] = preceded(words, draft.body[spot:])
        return told._replace(body=tuple(draft.body))

    def _step(self, visit: Visit, rest: list[Visit], draft: ProofDraft) -> Told | None:
        """None if the proof goes on."""
        context, notes = visit.context, draft.place.notes
        match step := visit.step:
            case Cases():
                return self._cases(visit, step.axiom, rest, draft)
            case Goals():
                return Told(self._goals(visit), is_finished=True, is_needed=True)
            case Combination():
                return self._combination(context, step, draft)
            case Pointwise():
                cases = [(fact.axiom, fact.case) for fact in step.facts]
                drawn = [self._cited(context, notes, *own) for own in zip(cases, visit.claims, strict=True)]
                return Told(reasons=(*sum(drawn, ()), *steps.pointwise(visit)), is_needed=DENIAL in cases)
            case Products() | AskSolver():
                return Told(
                    reasons=(MULTIPLIED if isinstance(step, Products) else SOLVER,) * shapes.is_deep(step)
                )
            case Instantiate():
                line, cited = (
                    context.statement.general[step.position],
                    list(notes.get(("general", step.position), ())),
                )
                values = joined([neat_term(context, value) for value in step.values], ", ")
                is_plain = step.values == line.indices or not step.values
                draft.note(
                    ("hypothesis", len(context.statement.hypotheses)),
                    tuple(own if is_plain else say("{} at {}", own, values) for own in cited),
                )
            case Recall():
                draft.note(
                    shapes.next_line(context, context.statement.goals[step.position]),
                    notes.get(("proved", step.position), ()),
                )
            case Explicit():
                self._name(context, step, draft)
            case Have():
                self._have(visit, step.goal, rest, draft)
            case Induction():
                return self._induction(visit, step, rest, draft)
            case Compact():
                ends, claim = (
                    listed([value for _, value in step.values]),
                    step.claim.substituted(dict(step.values)),
                )
                words = say("continuity, while {} stays away from the ends of its range", ends)
                if not context.goal or claim != context.goal.claim:
                    words = say("{} (by {})", neat(context, claim), words)
                draft.note(("hypothesis", len(context.statement.hypotheses)), (words,))
                draft.place = replace(draft.place, is_terse=True)
            case None:
                return Told(is_needed=next(reversed(context.assumed), None) == DENIAL)
        return None

    def _name(self, context: Context, step: Explicit, draft: ProofDraft) -> None:
        key = ("general" if step.is_general else "hypothesis", step.position)
        if ("named", step.names) not in draft.place.notes:
            line = line_of(naming(context, step), step)[0]
            cited = draft.place.notes.get(key, ())
            is_labelled = len(cited) == 1 and isinstance(cited[0], str) and len(step.names) == 1
            draft.constants.append(
                (len(draft.body), step.names, cited[0] if is_labelled else _stated(context, line))
            )

    def _combination(self, context: Context, step: Combination, draft: ProofDraft) -> Told:
        place, goal = draft.place, context.goal
        cases = {(fact.axiom, fact.case): context.claim(fact) for fact, _ in step.parts}
        cited = {case: self._cited(context, place.notes, case, claim) for case, claim in cases.items()}
        is_rich = len(cases) > 2 or any(fact.logs for fact, _ in step.parts)
        is_main = goal is not None and (goal.claim.op == "<~" or goal in context.prefix.statement.goals)
        is_expanded = any(axiom.rule == "eventually" for axiom, _ in cases)
        if is_rich and is_main and DENIAL in cases and not place.is_terse and not is_expanded:
            named = {case: own for case, own in cited.items() if case[0].rule in ("hypothesis", "proved")}
            for case in (case for case in cases if cited[case] and case in place.notes and case not in named):
                named[case] = (
                    (say("{} (by {})", neat(context, cases[case]), listed(cited[case])),)
                    if case[0].rule in TACIT
                    else cited[case]
                )
            words, used = Leaf(context, step, self.sizes, named).told(DENIAL)
            opening = _supposing(context) if DENIAL in used and not place.is_denied else ""
            return Told((Paragraph(joined([opening, words])),), is_finished=True, is_needed=True)
        lines = [
            own
            for (rule, args), _ in cases
            if rule in _LINE_RULES
            for arg in args
            if type(arg) is int
            for own in place.notes.get(("general", arg), ())
        ]
        return Told(
            reasons=(*lines, *[own for reasons in cited.values() for own in reasons]),
            is_needed=DENIAL in cases,
        )

    # Claims on the way

    def _have(self, visit: Visit, goal: Goal, rest: list[Visit], draft: ProofDraft) -> None:
        context, branch, notes = visit.context, visit.branches[0] or [], draft.place.notes
        key, inner = shapes.next_line(context, goal), shapes.settled(branch)
        same = ("shown", shapes.essence(context, goal))
        explicit = shapes.named_next(key, rest)
        if same in notes and not explicit:
            return draft.note(key, notes[same])
        if routine := rearrangement(visit):
            return draft.note(key, routine)
        if (claim := neat(inner, goal.claim)).left is claim.right and not explicit:
            return draft.note(key, ())
        if lemma := told_bound(visit) or told_lemma(visit, notes):
            return self._numbered(key, same, Paragraph(joined([lemma])), draft)
        if shapes.has_few_values(goal):
            few = say(
                "We have {}, as there are boundedly many such {}.",
                self._as_named(inner, goal, explicit, draft),
                *goal.indices,
            )
            return self._numbered(key, same, Paragraph(few), draft)
        told = self.aside(branch, notes)
        if is_triangle := shapes.is_a_triangle(claim, branch):
            told = Told(reasons=(*lines_used(branch, notes), "the triangle inequality"))
        if not told.body and shapes.is_compared(key, rest):
            return draft.note(key, told.reasons)
        if is_routine(claim):
            return draft.note(key, tuple(own for own in told.reasons if isinstance(own, str)))
        if not explicit and context.goal and same[1] == shapes.essence(context, Goal(context.goal.claim)):
            draft.add(*told.body)  # the claim that is being proved, with its terms moved
            return draft.note(key, (*told.reasons, *[say("distinguishing {}", own) for own in told.splits]))
        if not (told.body or goal.indices or explicit or is_triangle):
            is_restated = claim.has_unknown and len(told.reasons) < 2 and claim.op != "<~"
            is_substituted = not told.reasons and any(
                a.rule == "congruent" for v in branch for a in axioms_of(v)
            )
            is_arithmetic = not claim.has_unknown and claim.left.size + claim.right.size > _UNREADABLE
            if is_restated or is_substituted or is_arithmetic:
                return draft.note(key, told.reasons)
            if claim.left.size + claim.right.size <= _INLINE and len(told.reasons) < 2 and not told.splits:
                own = say("{}{}", _stated(inner, goal), optional(" (by {})", told.reasons))
                if (
                    told.reasons
                    and {claim.left, claim.right} <= set(pieces(told.reasons[0]))
                    and not goal.within
                ):
                    own = joined(told.reasons)
                draft.note(same, (self._derived_in(draft, own, tuple(r for r in told.reasons if r != own)),))
                return draft.note(key, (own,))
        stated = self._as_named(inner, goal, explicit, draft)
        template = "We have {}{}."
        if (formula := shapes.differentiated(key, rest)) is not None:
            stated, slope = steps.monotone(branch, inner, formula), steps.slope(branch)
            template = "The function {}{}."
            told = told._replace(
                reasons=tuple(own for own in told.reasons if not slope or slope not in pieces(own))
            )
        if not told.body:
            words = Paragraph(say(template, stated, told.grounds()))
        elif told.is_chain and not explicit and not goal.within and len(told.body) == 1:
            words = told.body[0]
        else:
            words = opened(
                say("We claim that {}{}.", "the function " * bool(formula), stated), told.finished()
            )
        return self._numbered(key, same, words, draft)

    def _as_named(self, context: Context, goal: Goal, explicit: Visit | None, draft: ProofDraft) -> Part:
        """With the letters that the next step gives to its constant and its threshold."""
        if not explicit or not isinstance(step := explicit.step, Explicit):
            return _stated(context, goal)
        draft.note(("named", step.names), ())
        named = naming(explicit.context, step)
        line = line_of(named, step)[0]
        implied = [
            one
            for one, other in permutations(line.within, 2)
            if one.right is other.right and one.op == "<=" and named.holds(Claim(one.left, "<=", other.left))
        ]
        line = replace(line, within=tuple(claim for claim in line.within if claim not in implied[:1]))
        return say("{}, for some {}", _stated(context, line), listed(step.names))

    def _numbered(
        self, key: tuple[str, int], same: tuple[str, object], words: Paragraph, draft: ProofDraft
    ) -> None:
        label = self._tags.setdefault(same, tag(len(self._tags)))
        draft.add(words._replace(label=label))
        draft.note(key, (label,))
        draft.note(same, (label,))

    def _induction(self, visit: Visit, step: Induction, rest: list[Visit], draft: ProofDraft) -> Told | None:
        """None unless its claim is the one that is being proved."""
        first, goals = len(visit.context.statement.general), step.goals
        keys = [("general", first + offset) for offset in range(len(goals))]
        notes = dict(draft.place.notes)
        notes.update((key, (INDUCTION,)) for key in keys)
        branches = [branch or [] for branch in visit.branches]
        claims = [
            self._as_named(shapes.settled(branch), goal, shapes.named_next(key, rest), draft)
            for goal, key, branch in zip(goals, keys, branches, strict=True)
        ]
        on = listed([index for index in goals[0].indices if index in step.measure.free] or [step.measure])
        if step.finite:
            cited = [own for branch in branches for own in lines_used(branch, draft.place.notes)]
            words = Paragraph(
                say(
                    "We have {}: there are boundedly many such {}, and each step costs a constant factor{}.",
                    listed(claims),
                    on,
                    optional(", by {}", cited),
                )
            )
        else:
            proofs = [self.proof(branch, notes, True) for branch in branches]
            if not (is_inductive := not _is_a_base(dict(enumerate(proofs)))):
                proofs = [self.proof(branch, notes) for branch in branches]
            body = proofs[0].finished()
            if len(goals) > 1:
                lefts = [
                    say("For the claim on {}:", neat_term(visit.context, goal.claim.left)) for goal in goals
                ]
                body = tuple(opened(left, own.finished()) for left, own in zip(lefts, proofs, strict=True))
            elif renaming := shapes.as_the_goal(goals[0], visit.context):
                heading = [Paragraph(say("We use induction on {}.", on))] * is_inductive
                return Told(substituted((*heading, *body), renaming), is_finished=True, is_needed=True)
            heading_of_all = say("We show by induction on {} that", on) if is_inductive else "We claim that"
            words = opened(say("{} {}.", heading_of_all, listed(claims)), body)
        self._numbered(keys[0], ("shown", goals), words, draft)
        for key in keys[1:]:
            draft.note(key, draft.place.notes[keys[0]])
        return None

    # Cases

    def _cases(self, visit: Visit, axiom: Axiom, rest: list[Visit], draft: ProofDraft) -> Told | None:
        context, claims, place = visit.context, visit.claims, draft.place
        kept = visit.branches.index(None) if None in visit.branches else None
        if axiom == DENIAL[0] or (kept is not None and shapes.only_denies(visit)):
            if not place.is_denied:
                draft.place, draft.denied_at = replace(place, is_denied=True), len(draft.body)
            return None if kept is not None else self._walk(visit.branches[0] or [], draft.place)
        if axiom.rule in ("hypothesis", "proved") and len(claims) > 1:
            for case, branch in enumerate(visit.branches[:-1]):
                self._proviso(visit, (axiom, case), branch or rest, draft)
            draft.pending += place.notes.get((axiom.rule, axiom.args[0]), ()) if claims[-1].plain else ()
            if kept in (None, len(claims) - 1):
                return None if kept is not None else self._walk(visit.branches[-1] or [], draft.place, True)
        if (
            not place.is_terse
            and context.goal
            and shapes.chains(visit, rest) > _MOST_CITED
            and not shapes.are_plain(claims)
        ):
            place = replace(place, is_terse=True)
        own = [self._cited(context, place.notes, (axiom, case), claim) for case, claim in enumerate(claims)]
        places = [
            replace(place.noting((axiom, case), own[case]), in_induction=False, in_a_case=True)
            for case in range(len(claims))
        ]
        told: dict[int, Told] = {}
        branches = [(case, branch) for case, branch in enumerate(visit.branches) if branch is not None]
        since = len(self._local)
        for case, branch in sorted(branches, key=lambda pair: not shapes.needs_no_case(context, pair[1])):
            told[case] = self._walk(branch, places[case], shapes.are_plain(claims))
            since = len(self._local) if shapes.needs_no_case(context, branch) else since
        told = dict(sorted(told.items()))
        if shapes.are_plain(claims) and sum(one.is_needed for one in told.values()) + (kept is not None) > 1:
            exponents = Exponents(context)
            told = {case: Told() if exponents.rules_out(claims[case]) else one for case, one in told.items()}
        absurd = [
            c for c, one in told.items() if not one.body and (not one.is_needed or shapes.is_nil(visit, c))
        ]
        if place.is_denied:  # there, the real work ends in an absurdity too
            absurd = [c for c in absurd if self._outside(told[c].reasons, since) == told[c].reasons]
        if kept is None and len(absurd) == len(told):
            absurd = [case for case in absurd if not told[case].is_needed]
        behind = list(self._outside([reason for case in absurd for reason in told.pop(case).reasons], since))
        if axiom.rule == "largest_summand" and (
            small := [case for case in absurd if claims[case].right.has_unknown]
        ):
            terms = listed(_case(visit, axiom, case) for case in small)
            behind.append(
                self._derived_in(draft, say("that {} cannot be the largest term of the sum", terms))
            )
        if kept is not None and not told:
            return self._derived(visit, (axiom, kept), (*behind, *own[kept]), draft)
        draft.pending += behind
        if kept is not None:
            others = replace(places[kept], in_induction=place.in_induction and not _is_a_base(told))
            told[kept] = self._walk(rest, others, shapes.are_plain(claims))
            is_plain = self._outside(told[kept].reasons, since) == told[kept].reasons
            if is_plain and not told[kept].body and not told[kept].is_needed:
                draft.pending += told.pop(kept).reasons
                kept = None
        for case, one in told.items() if len(told) > 1 else ():
            if not one.body and (outside := self._outside(one.reasons, since)) != one.reasons:
                verb = "This follows" if one.is_needed and not place.is_denied else "This is impossible"
                told[case] = (
                    one._replace(body=one.finished(verb), is_finished=True)
                    if not place.is_terse
                    else one._replace(reasons=outside)
                )
        return self._distinguished(visit, axiom, told, kept, place)

    def _derived(self, visit: Visit, case: Case, reasons: Reasons, draft: ProofDraft) -> Told | None:
        """A step with one case left, which is then a fact."""
        (rule, args), claim = case[0], visit.claims[case[1]]
        if rule in ("rewritten", "multiplied_out"):
            reasons += by_signs(draft.place.notes, [arg for arg in args[1:] if isinstance(arg, Term)])
        draft.note(case, reasons)
        if reasons and ZERO in (claim.left, claim.right):
            draft.note(("sign", claim.right if claim.left is ZERO else claim.left), reasons)
        if visit.context.goal is None:
            if evidence := [reason for reason in reasons if reason in (SOLVER, MULTIPLIED)]:
                draft.add(Paragraph(say("The assumptions give {}, by {}.", claim, listed(evidence))))
            return None
        if rule == "comparison":
            position = args[-1]
            assert isinstance(position, int)
            draft.note(case, ())
            draft.add(
                Paragraph(
                    joined(
                        [steps.comparison(visit, position, draft.place.notes.get(("general", position), ()))]
                    )
                )
            )
            return None
        draft.pending += reasons
        if rule == "mean_value":
            draft.pending += draft.place.notes.get(("general", args[1]), ())
        elif rule == "enclosed":
            draft.pending.append(self._derived_in(draft, steps.enclosed(visit)))
        elif rule == "rewritten":
            draft.pending += filter(None, [self._derived_in(draft, steps.factored(visit))])
        elif rule == "multiplied_out":
            draft.pending += steps.squares(visit)
            if not draft.place.is_terse and (words := steps.multiplied(visit)):
                if args[0] is ZERO:  # the last step, to a contradiction
                    draft.pending.append(self._derived_in(draft, words))
                else:
                    draft.state(words)
        return None

    def _proviso(self, visit: Visit, case: Case, branch: list[Visit], draft: ProofDraft) -> None:
        """Shows that a hypothesis applies."""
        (rule, args), failure = case[0], visit.claims[case[1]]
        cited = draft.place.notes.get((rule, args[0]), ())
        since = len(self._local)
        told = self._walk(branch, replace(draft.place.noting(case, ()), is_terse=True))
        told = told if told.body else told._replace(reasons=self._outside(told.reasons, since))
        claim = neat(visit.context, loosened(failure.negated()))
        is_a_threshold = any(name.op == "hidden" and name.name.endswith("threshold") for name in failure.free)
        if is_a_threshold or (is_routine(claim) and not told.is_needed):
            draft.pending += told.reasons
        elif told.is_needed:
            draft.add(opened(say("Suppose first that {}.", neat(visit.context, failure)), told.finished()))
        else:
            words = say("{} applies, because {}", listed(cited), claim) if cited else say("We have {}", claim)
            if told.body:
                draft.add(opened(say("{}. Suppose not.", words), told.finished("This is a contradiction")))
            else:
                draft.add(Paragraph(say("{}{}.", words, told.grounds())))

    def _distinguished(
        self, visit: Visit, axiom: Axiom, told: dict[int, Told], kept: int | None, place: Place
    ) -> Told:
        is_needed = any(one.is_needed for one in told.values())
        is_alike = shapes.are_plain(visit.claims) or all(one.body for one in told.values())
        if len(set(told.values())) < 2 and (len(told) < 2 or is_alike):
            return next(iter(told.values()), Told())
        is_base = (
            place.in_induction
            and kept is not None
            and _is_a_base({c: t for c, t in told.items() if c != kept})
        )
        if not is_base and not any(one.body for one in told.values()):
            reasons = dict.fromkeys(reason for one in told.values() for reason in one.reasons)
            splits = dict.fromkeys(
                (_split(visit, axiom), *[own for one in told.values() for own in one.splits])
            )
            return Told((), tuple(reasons), tuple(filter(None, splits)), False, is_needed)

        def argued(one: Told) -> tuple[Paragraph, ...]:
            return one.finished(
                "This follows" if one.is_needed and not place.is_denied else "This is impossible"
            )

        is_nested = any(one.body for case, one in told.items() if case != kept) and not is_base
        if kept is None or is_nested or axiom.rule == "largest_summand" or visit.context.goal is None:
            whole = axiom.args[0] if axiom.rule == "largest_summand" else None
            heading = (
                [Paragraph(say("Consider the largest term of {}.", neat_term(visit.context, whole)))]
                if isinstance(whole, Term)
                else []
            )
            template = "It is {}." if heading else "Suppose that {}."
            body = [
                opened(say(template, _case(visit, axiom, case)), argued(one), CASE)
                for case, one in sorted(told.items())
            ]
            return Told((*heading, *body), is_finished=True, is_needed=is_needed)
        rest = told.pop(kept)
        first, then = (
            ("Base: let {}.", "Step: let {}.") if is_base else ("Suppose first that {}.", "Now let {}.")
        )
        body = [opened(say(first, _case(visit, axiom, case)), argued(one)) for case, one in told.items()]
        turn = say(then, _case(visit, axiom, kept))
        if is_base:
            return Told((*body, opened(turn, rest.finished())), is_finished=True, is_needed=True)
        return rest._replace(body=(*body, *preceded(turn, rest.body)), is_needed=is_needed, is_chain=False)


def _rules_on_sums(context: Context, visits: list[Visit]) -> Iterator[CitedFact]:
    """Those that the proof uses, and that bound one sum of unknowns by another here."""
    for axiom in dict.fromkeys(axiom for visit in all_within(visits) for axiom in axioms_of(visit)):
        if axiom.rule not in (*TACIT, *_LINE_RULES, "hypothesis", "proved", "sum_peak", "sum_share"):
            with suppress(Rejected, LookupError):  # it may rest on a later step
                claim, *others = context.clause(axiom)
                if not others and has_range(claim.left) and claim.left.has_unknown:
                    yield CitedFact(claim, (rule_words(axiom.rule),))


def _is_cited(reason: Part, body: tuple[Paragraph, ...]) -> bool:
    return set(pieces(reason)) <= {*all_pieces(body), *[paragraph.label for paragraph in body]}


def _is_a_base(told: dict[int, Told]) -> bool:
    """Whether these cases do without the induction hypothesis."""
    return all(
        INDUCTION not in mentions([*one.body, Paragraph(joined(one.reasons))]) for one in told.values()
    )


def _case(visit: Visit, axiom: Axiom, case: int) -> Part:
    context, whole, claim = visit.context, next(iter(axiom.args), None), visit.claims[case]
    if axiom.rule == "largest_summand" and isinstance(whole, Term):
        position = axiom.args[1 + case]
        assert isinstance(position, int)
        return neat_term(context, whole.args[position])
    if axiom.rule == "extreme_attained" and isinstance(whole, Term):
        return Claim(whole, "=", candidates(whole)[case])
    if claim.op == "<=" and context.holds(Claim(claim.right, "<=", claim.left)):
        claim = Claim(claim.left, "=", claim.right)
    return neat(context, claim)


def _split(visit: Visit, axiom: Axiom) -> Part:
    whole = next(iter(axiom.args), None)
    if axiom.rule == "largest_summand" and isinstance(whole, Term):
        return say("which term of {} is the largest", neat_term(visit.context, whole))
    if axiom.rule == "extreme_attained" and isinstance(whole, Term):
        return say("the values of {}", whole) if whole.op != "abs" else say("the sign of {}", whole.args[0])
    return say("whether {}", _case(visit, axiom, 0))


def _supposing(context: Context) -> Part:
    assert context.goal
    claim = asked(context, context.goal.claim)
    denied = (
        Claim(exp(tier(GOAL_TIER)) * claim.right, "<", claim.left) if claim.op == "<~" else claim.negated()
    )
    return say("Suppose instead that {}.", neat(context, denied))


def _stated(context: Context, line: Goal | Hypothesis) -> Part:
    return joined([neat(context, line.claim), *endings(line)])
