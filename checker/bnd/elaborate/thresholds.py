"""The ending `as`: which scales and indices it sends where, and that some values get there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from bnd.diagnostics import Fix, InputError, Span
from bnd.elaborate.binders import infinite_side
from bnd.elaborate.draft import Draft, named
from bnd.elaborate.edits import after
from bnd.elaborate.index_ranges import bounded_ranges
from bnd.elaborate.scope import Scope, Symbol, listed
from bnd.elaborate.subscripts import Letters, names_among, subscript_atoms
from bnd.kernel.composition import Composition
from bnd.kernel.context import Assumed
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import THRESHOLD, approach, nearness
from bnd.kernel.region import NEGATIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import ONE, SCALES, Term, is_integer, substitute, variable
from bnd.notation import text
from bnd.syntax import tree
from bnd.syntax.named_terms import atoms, with_plain_scripts
from bnd.syntax.walk import descendants, formulas, mentions


def settle_limits(draft: Draft) -> None:
    """Refuses a limit with two readings, and gives a range to an index that only `as` names."""
    lines = list(draft.source.lines)
    for position, line in enumerate(lines):
        if isinstance(line, tree.Assert) and line.limit:
            with draft.attempt():
                lines[position] = _with_ranges(line, line.limit, draft.scope)
                require_all_scales(line, draft)
    draft.source = replace(draft.source, lines=tuple(lines))


def _with_ranges(line: tree.Assert, limit: tree.Limit, scope: Scope) -> tree.Assert:
    ranges = list(line.ranges)
    for each in limit.approaches:
        name, one = each.name, tree.Number(each.span, Fraction(1))
        if name.name not in scope.names and all(name.name != own.index.name for own in ranges):
            if not _is_to_infinity(each, scope):
                message = f"this limit has two readings: `{name.name}` is positive, or has either sign"
                hint = (
                    f"declare `small {name.name}`; for the other side, write `-{name.name}` in another line"
                )
                raise InputError(each.span, message, hint)
            ranges.append(tree.Range(each.span, name, one, None, None))
    return replace(line, ranges=tuple(ranges))


def require_all_scales(line: tree.Assert, draft: Draft) -> None:
    limit = line.limit
    if not limit or limit.is_uniform or line.keyword != "given":
        return
    scope, moving = draft.scope, {each.name.name for each in limit.approaches}
    seen = moving | {each.index.name for each in line.ranges}
    names = (name for root, _ in formulas(line) for name in _letters(root, draft, seen))
    left_out = [name for name in names if name in scope.names and scope.names[name].role in SCALES]
    if not moving <= scope.names.keys() or _is_a_limit(line, scope):
        for each in line.ranges:  # only one whose range stays put can be held fixed
            ends = {name.name for end in (each.low, each.high) if end for name in mentions(end)}
            left_out += [each.index.name] * moving.isdisjoint((each.index.name, *ends))
    if left_out:
        own = listed(list(dict.fromkeys(left_out)))
        message = f"this limit has two readings: for each fixed {own}, or uniformly in {own}"
        hint = f"for the first, declare {own} with `param`; for the second, add `uniformly`"
        fix = Fix("Add `uniformly`", (after(limit.span, " uniformly"),))
        raise InputError(limit.span, message, hint).offering(fix)


def _is_a_limit(line: tree.Assert, scope: Scope) -> bool:
    parts = (part for root, _ in formulas(line) for part in descendants(root))
    words = (p.head.name if isinstance(p, tree.Apply) else getattr(p, "op", "") for p in parts)
    return any(link.op == "->" for link in line.comparisons) or ("o" in words and "o" not in scope.names)


def _letters(node: tree.Expression, draft: Draft, seen: set[str]) -> Iterator[str]:
    """The names that it has not `seen` yet, also in subscripts, runs, named terms and `let`s."""
    declared, found = draft.scope.names, list[str]()
    letters = Letters((), declared.__contains__)
    for name in mentions(node):
        is_run = name.name not in declared and set(name.name) <= {*declared, *seen}
        found += name.name if is_run else [name.name, name.name.partition("_")[0] + "_"]
        found += names_among([atom for piece in subscript_atoms(name, letters) for atom in piece], declared)
        found += [atom.name for piece in subscript_atoms(name, letters) for atom in piece]
    for part in descendants(node):
        if isinstance(part, tree.NamedTerm):
            parts = letters.spelt(atoms(with_plain_scripts(part.text)))
            found += [*names_among(parts, declared), *[atom.name for atom in parts]]
    for own in found:
        if own not in seen:
            seen.add(own)
            yield own
            for let in (line for line in draft.source.lines if isinstance(line, tree.Let)):
                if own in (let.name.name, let.name.name.partition("_")[0] + "_"):
                    yield from _letters(let.value, draft, seen | {index.name for index in let.indices})


def _is_to_infinity(each: tree.Binding, scope: Scope) -> bool:
    end, x = each.value, each.name.name
    assert end
    if isinstance(end, tree.Number) and not end.value:
        return False
    if infinite_side(end, scope) <= 0:
        hint = f"for another point, name the distance to it: `small t; let {x} = 1 - t`, and `as t -> 0`"
        raise InputError(end.span, "after `as`, a scale or an index tends to 0 or to `inf`", hint)
    return True


def stated_nearness(line: tree.Assert, local: Mapping[str, Term], scope: Scope) -> tuple[Claim, ...]:
    assert line.limit
    if line.keyword == "assume":
        hint = "a condition holds for all values; for what holds eventually, bound a quantity with `given`"
        raise InputError(line.limit.span, "only a `given` or a `show` can have `as`", hint)
    claims: dict[Term, Claim] = {}
    for each in line.limit.approaches:
        x, is_rising = each.name.name, _is_to_infinity(each, scope)
        name = local.get(x) or _scale(scope.resolve(each.name), each.name.span)
        if name in claims:
            raise InputError(each.span, f"`{x}` has two limits")
        if name.op == "small" if is_rising else name.op == "large" or name.integer:
            what = "is at most 1" if is_rising else "is an integer" if name.op == "index" else "is at least 1"
            hint = f"check the range of `{x}`: a `small` scale tends to 0, a `large` one to inf"
            raise InputError(each.span, f"nothing meets this ending: `{x}` {what}", hint)
        claims[name] = nearness(name, is_rising)
    return tuple(claims.values())


def _scale(symbol: Symbol, span: Span) -> Term:
    if symbol.role not in SCALES:
        message = f"`{symbol.name}` is {symbol.noun}, and only a scale or an index can tend to a limit"
        raise InputError(span, message, "declare it with `small`, `large` or `positive`")
    return symbol.term


def implied_nearness(line: tree.Assert, span: Span, scope: Scope) -> tuple[Claim, ...]:
    """For a line with `o` or `->`, and no `as`."""
    scales = [symbol for symbol in scope.names.values() if symbol.role in SCALES]
    if len(scales) == 1 and not line.ranges and scales[0].role != "positive":
        return (nearness(scales[0].term, scales[0].role == "large"),)
    ends = [f"{each.index.name} -> inf" for each in line.ranges]
    ends = ends or [f"{symbol.name} -> {'0' if symbol.role == 'small' else 'inf'}" for symbol in scales]
    hint = f"end it with `as {ends[0]}`" if ends else "declare what varies with `small` or `large`"
    hint += f", or for all at once with `as {', '.join(ends)}`" * (len(ends) > 1)
    raise InputError(span, "this line is about a limit, and does not say which", hint)


def check_endings(lines: Sequence[Line], composition: Composition, known: Sequence[Claim]) -> None:
    """`known` are the assumptions. Raises Undecided, too."""
    conditions = [line for line in composition.hypotheses if line.role == "condition"]
    for line in {(own.role, own.within, own.when): own for own in lines}.values():
        ends = [end for end in map(approach, line.within) if end]
        names = [name for name, _ in ends]
        for index in (name for name, is_rising in ends if name.op == "index" and not is_rising):
            lows = [claim.left for claim in line.within if claim.right is index and not approach(claim)]
            if all(composition.assumed.sign(low) & NEGATIVE for low in lows):
                message = f"this has two readings: `{index.name}` tends to 0 from above, or from both sides"
                raise InputError(line.origin.span, message, "start its range at 0")
        for name in names if line.role == "show" else ():
            if name in composition.choices:
                message = f"`{name.name}` is chosen, and a goal's limit is in free scales or indices"
                raise InputError(line.origin.span, message, "name the scale that it is chosen from")
        if names and not _is_met(_at_the_choices(line, composition), conditions, known):
            ending = ", ".join(text(claim) for claim in line.within if approach(claim))
            message = f"nothing meets this ending: the ranges and conditions rule out `{ending}`"
            raise InputError(line.origin.span, message, "so the line would say nothing")


def _at_the_choices(line: Line, composition: Composition) -> Line:
    if line.role != "show":
        return line
    values: dict[Term, Term] = {}
    for chosen in composition.behind(name for claim in line.within for name in claim.free):
        if chosen.value and chosen.scale in composition.written_choices:
            values[chosen.scale] = clamped(chosen.scale, substitute(chosen.value, values))
        else:
            message = f"`{chosen.scale.name}` is left to the checker, so this ending could be chosen to fail"
            raise InputError(line.origin.span, message, f"write the value of `{chosen.scale.name}` out")
    return replace(line, within=tuple(claim.substituted(values) for claim in line.within))


def _closed(claim: Claim) -> Claim:
    """Between integers, a < b is a + 1 <= b."""
    is_whole = claim.op == "<" and is_integer(claim.left) and is_integer(claim.right)
    return Claim(claim.left + ONE, "<=", claim.right) if is_whole else claim


def _closes_up(ranges: Sequence[Claim], limits: Sequence[Claim], assumptions: tuple[Claim, ...]) -> bool:
    """Whether the ends of some range are proved to cross beyond a threshold."""
    from bnd.search.interface import PROVED, decide

    for start, end, gap in bounded_ranges(ranges):
        if start.right.integer and not (is_integer(start.left) or is_integer(end.right)):
            gap = Claim(start.left + ONE, "<=", end.right)  # a shorter one need not hold an integer
        is_in_scales = gap.varies and not named(("index",), *sides(gap, *limits))
        if is_in_scales and not Assumed(assumptions).holds(gap):
            crossing = Statement(assumptions, (), (), (Goal(gap.negated(), within=tuple(limits)),))
            if decide(crossing, refuting=False).verdict == PROVED:
                return True
    return False


def _is_met(line: Line, conditions: Sequence[Line], assumptions: Sequence[Claim]) -> bool:
    """Whether one more scale, that stays below all that has to grow, is unbounded."""
    from bnd.search.interface import collapsed_range

    limits = [claim for claim in line.within if approach(claim)]
    ranges = [_closed(claim) for claim in line.within if claim not in limits]
    if _closes_up(ranges, limits, (*assumptions, *line.when)):
        return False
    rising = [claim.right for claim in limits if claim.right.op == "index"]
    ranges = [c for c in ranges if not (c.right in rising and c.left.plain)]
    moving = frozenset().union(*[claim.right.free for claim in limits])
    bearing = [*ranges, *[own.claim for own in conditions]]
    if all(moving.isdisjoint(claim.free) for claim in bearing):
        return True
    for _ in ranges:  # an index that is tied to what moves brings its other end
        moving = moving.union(
            *[named(("index",), *sides(c)) for c in ranges if not moving.isdisjoint(c.free)]
        )
    bearing = [c for c in ranges if not moving.isdisjoint(c.free)]
    pace = variable("the threshold", "large")
    values = {i: variable(f"{i.name} ", "positive") for i in named(("index",), *sides(*limits, *bearing))}
    claims = [Claim(THRESHOLD, "<~", claim.right) for claim in limits] + bearing
    given = [Hypothesis(claim.substituted(values | {THRESHOLD: pace})) for claim in claims]
    given += [Hypothesis(own.claim, when=own.when) for own in conditions]
    found = collapsed_range(Statement((*assumptions, *line.when), tuple(given), (), ()))
    return not found or found.scale is not pace
