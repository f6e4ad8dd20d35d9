"""Names and short spellings for writing statements and certificates by hand."""

from fractions import Fraction

from bnd.kernel.certificate import Axiom, Cases, Certificate, Combination, Fact, Goals
from bnd.kernel.check import check
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, Term, number, quantity, variable

a, b, c = (variable(name, "param") for name in "abc")
k, m = (variable(name, "param", True) for name in "km")
h, eps = variable("h", "small"), variable("eps", "small")
N, M, L = variable("N", "large"), variable("M", "large"), variable("L", "large", True)
x = variable("x", "positive")
p, q = quantity("p", POSITIVE), quantity("q", POSITIVE)
y, z, u = quantity("y", NONNEGATIVE), quantity("z", NONNEGATIVE), quantity("u", ANY)
i, j = variable("i", "index", True), variable("j", "index", True)
sigma = variable("sigma", "slack")
theirs, ours = variable("degree 1", "degree"), variable("degree 2", "degree")


def n(value):
    return value if isinstance(value, Term) else number(Fraction(value))


def claim(left, op, right, depends=None):
    return Claim(n(left), op, n(right), depends)


def statement(*goals, assume=(), given=(), choose=()):
    return Statement(
        tuple(assume),
        tuple(Hypothesis(part) if isinstance(part, Claim) else part for part in given),
        tuple(Choice(*pair) for pair in choose),
        tuple(Goal(part) if isinstance(part, Claim) else part for part in goals),
    )


def axiom(rule, *args):
    return Axiom(rule, args)


def fact(rule, *args, case=0, times=ONE):
    return Fact(axiom(rule, *args), case, False, times)


def logs(rule, *args, case=0):
    return Fact(axiom(rule, *args), case, True)


def adding(*parts):
    """Each part is a fact, or a fact and its weight."""
    return Combination(tuple((f, ONE) if isinstance(f, Fact) else (f[0], n(f[1])) for f in parts))


def cases(source, *proofs):
    return Cases(source, proofs)


def assuming(stated):
    return tuple(cases(axiom("assumption", position), None) for position in range(len(stated.assumptions)))


def certificate(stated, *proofs, values=(), **more):
    """Takes in the assumptions, then gives one proof for each goal."""
    return Certificate((*assuming(stated), Goals(values, proofs)), **more)


def ledgers(stated, *proofs, **more):
    return check(stated, certificate(stated, *proofs, **more)).ledgers


def proves(stated, *proofs, **more):
    """Whether the last goal comes out complete."""
    try:
        return ledgers(stated, *proofs, **more)[-1].complete
    except Rejected:
        return False


def inside(stated, goal=0, proved=(), values=()):
    """The context in which the proof of a goal starts."""
    context = Context(stated, Forms())
    for position in range(len(stated.assumptions)):
        context = context.supposing(context.clause(axiom("assumption", position))[0])
    return context.choosing(values).proving(goal, frozenset(proved))
