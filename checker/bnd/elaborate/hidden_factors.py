"""The factors that the constant of a `<~` may hide. A goal that has nothing else to say is refused."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from bnd.diagnostics import Edit, Fix, InputError
from bnd.elaborate.domains import IMPROPER
from bnd.elaborate.draft import has, named
from bnd.kernel.binders import any_index, body_at
from bnd.kernel.proposition import Line
from bnd.kernel.region import NEGATIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.symbols import SignOf
from bnd.kernel.terms import MINUS_ONE, ONE, Term, add, make, rebuilt, subterms
from bnd.kernel.theories.landau import ORDERS
from bnd.notation import text
from bnd.syntax import tree

# A constant factor in an argument of one of these changes it by at most a constant factor.
_STEADY = ("add", "min", "max", "ceil", "log")
_LINEAR = ("sum", "series", "integral", "tail_integral", "greatest", "least")  # in their bodies
_SCALES = "`positive`, `small` or `large`"


def _may_diverge(term: Term) -> bool:
    return any(part.op in IMPROPER for part in subterms(term))


def without_constants(term: Term, sign: SignOf, is_hidden: Callable[[Term], bool] = lambda _: True) -> Term:
    """With 1 for each constant factor >= 0 that `is_hidden`."""

    def visit(part: Term) -> Term:
        if not part.varies and not _may_diverge(part) and not sign(part) & NEGATIVE and is_hidden(part):
            return ONE
        if part.op == "mul" or (part.op in _STEADY and not any(sign(arg) & NEGATIVE for arg in part.args)):
            return rebuilt(part.op, tuple(map(visit, part.args)))
        if part.op == "pow" and not part.args[1].varies and part.varies:
            return visit(part.args[0]) ** part.args[1]
        if (
            part.op in _LINEAR
            and not sign(part) & NEGATIVE
            and not sign(body_at(part, any_index(part))) & NEGATIVE
        ):
            return make(part.op, (*part.args[:-1], visit(part.args[-1])))
        return part

    return visit(term)


def hidden_factors(claim: Claim, depends: Collection[Term], sign: SignOf) -> list[Term]:
    """Those that hold a parameter on which the constant depends. Nobody takes a `<~` to check a number."""
    found: list[Term] = []

    def is_hidden(factor: Term) -> bool:
        if not factor.plain or factor.free.isdisjoint(depends):
            return False
        found.append(factor.args[0] if factor.op == "pow" and factor.args[1] is MINUS_ONE else factor)
        return True

    for side in sides(claim):
        without_constants(side, sign, is_hidden)
    return list(dict.fromkeys(found))


def _as_scales(params: Sequence[Term], claim: Claim, block: tree.BlockSource) -> list[Fix]:
    """The edit that declares them `positive`. Exponents stay parameters, if anything else can be a scale."""
    raised = {name for part in subterms(*sides(claim)) if part.op == "pow" for name in part.args[1].free}
    names = {param.name for param in [param for param in params if param not in raised] or params}
    edits, moved = [], []
    for line in block.lines:
        if isinstance(line, tree.Declare) and line.role == "param" and not (line.integer or line.cite):
            own = [name.typed or name.name for name in line.names if name.name in names]
            rest = [name.typed or name.name for name in line.names if name.name not in names]
            if own and not line.terms:
                kept = f"param {', '.join(rest)}; " * bool(rest)
                edits.append(Edit(line.span, f"{kept}positive {', '.join(own)}"))
                moved += own
    return [Fix(f"Declare `positive {', '.join(moved)}`", tuple(edits))] * bool(edits)


def require_content(
    goal: Line, has_scale: bool, uses_scale: bool, sign: SignOf, block: tree.BlockSource
) -> None:
    """`has_scale` if the block declares one, and `uses_scale` if one of its lines has one too."""
    claim = goal.claim
    sizes = [part.args[0] for part in subterms(*sides(claim)) if part.op in ORDERS and part.op != "o"]
    if goal.role != "show" or not (claim.op == "<~" or sizes) or has(goal.indices, "index"):
        return
    span, larger = goal.origin.span, add(*sizes) if claim.op != "<~" else claim.right
    if goal.indices and not uses_scale:
        raise _hides_its_index(goal, sign)
    if claim.depends is not None:
        return
    names = named(("param",), larger)
    if claim.op == "<~":
        names += named(("param",), *hidden_factors(claim, goal.named("param"), sign))
    uniform = "write `<~[]` for a constant that depends on no parameter"
    uniform = uniform if claim.op == "<~" else uniform.replace("`<~[]`", "`O[](...)`")
    if not claim.varies and not _may_diverge(claim.left):
        message = "both sides are constants, so this says nothing of their sizes"
        hint = f"declare what varies as a scale ({_SCALES}), or {uniform}" if claim.free else ""
        fixes = _as_scales(named(("param",), *sides(claim)), claim, block)
        raise InputError(span, message, hint or "write `<=` to compare them exactly").offering(*fixes)
    if has_scale or not names:
        return
    name = names[0]
    message = f"the constant may depend on `{name.name}`, and the block has no scale"
    hint = f"declare `{name.name}` as a scale ({_SCALES}) if the rate is in it, or {uniform}"
    if rest := _without(name, claim, sign):
        message = f"the constant may depend on `{name.name}`, so this says no more than `{text(rest)}`"
    elif claim.op == "<~":
        hint += f"; to let it depend on them, write `<~[{', '.join(n.name for n in goal.named('param'))}]`"
    raise InputError(span, message, hint).offering(*_as_scales(names, claim, block))


def _without(name: Term, claim: Claim, sign: SignOf) -> Claim | None:
    """What is left of a `<~`, if its constant hides this name."""
    left, right = (without_constants(side, sign) for side in sides(claim))
    is_left = name in claim.left.free and name not in claim.right.free
    rest = Claim(left, "<~", claim.right) if is_left else Claim(claim.left, "<~", right)
    return rest if claim.op == "<~" and name not in (left if is_left else right).free else None


def _hides_its_index(goal: Line, sign: SignOf) -> InputError:
    """With no scale, each member is one number, and has a constant of its own."""
    [index] = goal.indices
    message = f"the constant may depend on `{index.name}`, and the block has no scale"
    if index in goal.claim.right.free and (rest := _without(index, goal.claim, sign)):
        message = f"the constant may depend on `{index.name}`, so this says no more than `{text(rest)}`"
    member = next(member for member in goal.named("quantity") if index in member.free)
    sequence = text(member).replace("(", "[", 1).removesuffix(")") + "]"
    hint = f"for one constant, write `{sequence}` and `for {index.name} >= 0`, here and in the givens"
    return InputError(goal.origin.span, message, hint)
