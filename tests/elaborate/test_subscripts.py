"""One reader for subscripts: no index is taken for a constant, and no two spellings that differ for one."""

import itertools
import random

import pytest

from bnd.kernel.terms import subterms
from bnd.notation import text

WRAPPERS = ["{}", r"\|{}\|", r"\mathbb{{E}}[|{}|]"]


def hypotheses(read, body):
    return read.block(f"lemma t {{ large N: int; {body}\n}}").proposition.hypotheses


def is_refused(read, body):
    errors = read.errors(f"lemma t {{ large N: int; {body}\n}}")
    assert not any("fault in bnd" in error.message for error in errors), body
    return bool(errors)


def test_an_index_in_a_subscript_is_never_a_constant(read):
    draw, moving = random.Random(0), 0
    others = [*"ijlnxabeT12", ",", " ", r"\alpha ", "^2", "^*", "_0"]
    for _ in range(150):
        k = draw.choice(["k", "i", "t", "b", "k1", r"\ell"])
        pieces = [*draw.choices(others, k=draw.randrange(4)), k + " " * (len(k) > 1)]
        draw.shuffle(pieces)
        subscript = draw.choice(["{}", "{}", "t_{{{}}}", r"\bar{{{}}}"]).format("".join(pieces))
        term = draw.choice(WRAPPERS).format(f"a_{{{subscript}}}")
        body = f"given {term} <= 1 for {k} = 1..N"
        if not is_refused(read, body):
            line = hypotheses(read, body)[0]
            assert line.indices[0] in line.claim.left.free, body
            moving += 1
    assert moving > 40


@pytest.mark.parametrize("wrapper", WRAPPERS[:2])
def test_spellings_that_differ_are_never_one_term(read, wrapper):
    groups = [
        ["a_{ij}", "a_{ji}", "a_{i*j}", "a_{i^j}", "a_{i_j}", "a_{ij+1}", "a_{ji+1}"],
        ["a_{iy}", "a_{yi}", "a_{1i}", "a_{i1}", "a_i", "a_{i^*}", "a_i^*"],
        ["a_{p_q}", "a_{p^q}", "a_{p,q}", "a_*", "a^*"],
        ["a_{01}", "a_1", r"a_{\bar p}", r"\bar{a_p}"],
    ]
    for one, other in (pair for group in groups for pair in itertools.combinations(group, 2)):
        x, y = wrapper.format(one), wrapper.format(other)
        body = f"given {x} <= 1 for i >= 0, j >= 0; given {y} <= 2 for i >= 0, j >= 0"
        if not is_refused(read, body):
            first, second = hypotheses(read, body)
            assert first.claim.left is not second.claim.left, body


@pytest.mark.parametrize("wrapper", WRAPPERS[:2])
@pytest.mark.parametrize(
    ("general", "member", "indices"),
    [
        ("a_{ij}", "a_{12}", "1, 2"),
        ("a_{ij}", "a_{2N}", "2, N"),
        ("a_{ij}", "a_{N0}", "N, 0"),
        ("a_i", "a_{12}", "12"),
        ("a_i", "a_{2N}", "2 * N"),
        ("a_{iT}", "a_{NT}", "N"),
        (r"a_{\mathrm{in},i}", r"a_{\mathrm{in},3}", "3"),
        ("a_{opt,i}", "a_{opt,3}", "3"),
    ],
)
def test_names_and_named_terms_have_the_same_members(read, wrapper, general, member, indices):
    body = f"given {wrapper.format(member)} <= 2; given {wrapper.format(general)} <= 1 for i >= 0, j >= 0"
    one, other = (line.claim.left for line in hypotheses(read, body))
    assert one.function is other.function
    assert ", ".join(map(text, one.indices)) == indices


@pytest.mark.parametrize(
    ("body", "arities"),
    [
        ("given cost_level <= 1; given q <= sum(l = 0..N, cost_level)", [0, 0]),
        ("quantity x_{start}; given q <= sum(t = 0..N, x_{start})", [0, 0]),
        (r"given sum(n = 0..N, u_{\text{in}} + u_{\inf} + u_{min} + u_\nu) <~ 1", [0, 0, 0, 0]),
        ("given cost_level[l] <= 1 for l >= 0", [1]),
        (r"given \|theta_t - x_{opt}\| <= 1 for t >= 1", [1]),
        (r"given \mathbb{E}[cost_0] <= 1; given \mathbb{E}[cost_{t+1}] <= 1 for t >= 0", [1]),
        (r"given \mathbb{P}(\text{step k fails}) <= 1 for k >= 0", [1]),
        (r"given \|\overline{ku}\| <= 1 for k >= 0", [1]),
    ],
)
def test_words(read, body, arities):
    left, right = (claim := hypotheses(read, body)[-1].claim).left, claim.right
    parts = [part for part in subterms(left, right) if part.op == "quantity"]
    assert [len(part.indices) for part in parts] == arities


@pytest.mark.parametrize(
    "body",
    [
        "positive eta_t; given a_t <= eta_t for t >= 0",
        "given a_i[k] <= 1 for i >= 0, k >= 0",
        "given sum(t = 0..N, x_{start}) <~ 1",
        r"given \|u\|_{energy} <= 1/n for n >= 1",
        "given u_{ij+1} <= 1 for i >= 0, j >= 0",
        "given |u_{i+1j}| <= 1 for i >= 0, j >= 0",
        "given |a_{ij}| <= |a_i| for i >= 0, j >= 0; given |a_{12}| <= 1",
        "given a_{ij} <= 1 for i >= 0, j >= 0; given a_{123} <= 1",
        "given sum(k = 1..N, kx) <~ 1",
        "given ka_k <= 1 for k >= 1",
        r"positive eta; given a_k <= eta^{(k)} for k >= 0",
        "given c_* <= 1; given c^* <= 2",
    ],
)
def test_two_readings(read, body):
    [error] = read.errors(f"lemma t {{ large N: int; {body} }}")
    assert "reading" in error.message
