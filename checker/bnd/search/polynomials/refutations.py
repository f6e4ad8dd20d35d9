"""Trees of cases that each end in a contradiction, and the proofs that they stand for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bnd.kernel.certificate import Axiom, Cases, Proof
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.kernel.region import ANY
from bnd.kernel.terms import ONE, ZERO, make, power
from bnd.search.polynomials.signed import Signed, Steps, identity


class Refutation(NamedTuple):
    """With the steps of its needs, either `ending` closes the case, or the branches of `axiom` do."""

    needs: Sequence[Signed]
    cases: int  # a bit for each enclosing case that it rests on
    ending: Proof = ()
    axiom: Axiom | None = None
    branches: Sequence[Refutation] = ()


def proof_of_refutation(context: Context, tree: Refutation, stated: Sequence[Signed] = ()) -> Proof:
    """The kernel follows each step, since it may see a contradiction early, or raise `Rejected`.

    A claim that several branches need is stated before they part, if it rests on none of them.
    """
    wanted = [_in_order(list(_all_needs(branch)), stated) for branch in tree.branches]
    shared = [
        need
        for position, needs in enumerate(wanted)
        for need in needs
        if not need.cases & ~tree.cases and any(need in later for later in wanted[position + 1 :])
    ]
    ready, steps = _in_order([*tree.needs, *shared], stated), list[Cases]()
    for need in ready:
        for step in need.steps() or _against_a_case(context, need):
            if not context.absurd and step not in steps:
                cases = _cases(context, step.axiom)
                for case, proof in zip(cases, step.proofs, strict=True):
                    if proof is not None:
                        run(case, proof, Ledger())
                context = cases[step.proofs.index(None)]
                steps.append(step)
    if context.absurd:
        return tuple(steps)
    if tree.axiom is None:
        run(context, tree.ending, Ledger())
        return (*steps, *tree.ending)
    branches = zip(_cases(context, tree.axiom), tree.branches, strict=True)
    return (*steps, Cases(tree.axiom, tuple(proof_of_refutation(*b, [*stated, *ready]) for b in branches)))


def _against_a_case(context: Context, need: Signed) -> Steps:
    """The kernel looks no further at a term whose sign was supposed, so it is shown the term spelled anew."""
    if not need.is_expanded or (term := need.term).op not in ("add", "mul", "pow"):
        return ()
    if context.signs.known.get(term, ANY) & need.sign:
        return ()
    if term.op == "pow":
        return identity(term, need.sign, ONE, power(make("add", term.args[:1]), term.args[1]))
    return identity(term, need.sign, ONE, make(term.op, (*term.args, ZERO if term.op == "add" else ONE)))


def _cases(context: Context, axiom: Axiom) -> list[Context]:
    return [context.in_case(axiom, *case) for case in enumerate(context.clause(axiom))]


def _all_needs(tree: Refutation) -> Iterator[Signed]:
    yield from tree.needs
    for branch in tree.branches:
        yield from _all_needs(branch)


def _in_order(needs: Sequence[Signed], stated: Sequence[Signed]) -> dict[Signed, None]:
    """Each after all that it needs."""
    found: dict[Signed, None] = {}
    known = set(stated)

    def visit(need: Signed) -> None:
        if need not in found and need not in known:
            for earlier in need.needs:
                visit(earlier)
            found[need] = None

    for need in needs:
        visit(need)
    return found
