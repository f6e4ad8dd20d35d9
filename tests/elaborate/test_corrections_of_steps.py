"""Clamping never helps, a step never narrows its host, and an open choice hides no premise."""

import pytest

FEW = "lemma few { large N, M; assume N <~ M; given q <~ 1 }"
SQUEEZED = "lemma squeezed { large N, M, P; assume N <~ M, M <~ P; given q <~ 1 }"
WHOLE = "lemma whole { large N: int; given q <~ 1/N }"
POLY = "lemma mild { large N, M; assume N <~ poly(M); given q <~ 1 }"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("small eps, h; choose h = 100*eps; show h <= 1", "refuted"),
        ("small eps, h; choose h = min(1, 100*eps); show h <= 1", "proved"),
        ("small eps, h; given err <~ h^2; choose h = 100*eps; show err <~ eps^2", "proved"),
        ("small eps, h; given err <= h^2; choose h = 2*sqrt(eps); show err <= 2*sqrt(eps)", "refuted"),
        ("large n, M; given q <~ exp(-n*M); choose M = 1/2; show q <~ exp(-n)", "refuted"),
        ("large n; large M: int; given q <~ exp(-n*M); choose M = 1/2; show q <~ exp(-n)", "proved"),
        ("small eps, h; large M; choose h = 2*eps, M = 1/h; show 1 <= M", "refuted"),
        ("small eps, h; assume eps <= 1/2; choose h = 2*eps; show h <= 1", "proved"),
        ("small h, dt; assume dt <= 1; choose dt = 3*h; show dt <~ h", "refuted"),
    ],
)
def test_a_goal_has_to_hold_with_the_choices_as_written(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


@pytest.mark.parametrize(
    ("step", "lines", "verdict"),
    [
        (FEW, "large N, M; use few; show N <~ M", "refuted"),
        (FEW, "large N, M; assume N^2 <~ M; use few; show few.q <~ 1", "proved"),
        (FEW, "large N; use few; show N <~ M", "proved"),
        (FEW, "large M; use few; show N <~ M", "proved"),
        (FEW, "use few; show N <~ M", "proved"),
        (SQUEEZED, "large N, P; use squeezed; show N <~ P", "refuted"),
        (SQUEEZED, "large N, P; assume N^2 <~ P; use squeezed; show N <~ M", "proved"),
        (POLY, "large N; use mild; show mild.q <~ 1", "proved"),
        (POLY, "large N, M; assume N <~ M^3; use mild; show mild.q <~ 1", "proved"),
        (WHOLE, "large N; use whole(N = ceil(N)); show whole.q <~ 1/N", "proved"),
    ],
)
def test_a_step_does_not_narrow_the_scales_of_its_host(read, step, lines, verdict):
    assert read.verdict(f"{step}\ntheorem t {{ {lines} }}") == verdict


def test_a_condition_that_travels_is_printed_under_the_verdict(read):
    block = read.block(f"{FEW}\ntheorem t {{ large N; use few; show N <~ M }}")
    assert block.notes == ("it is claimed only where `N <~ M`, a condition of few",)


def test_a_step_does_not_make_an_integer_of_a_declared_scale(read):
    [error] = read.errors(f"{WHOLE}\ntheorem t {{ large N; use whole; show whole.q <~ 1/N }}")
    assert "declare `large N: int`" in error.hint


CHOICES = ["choose h", "choose h = eps", "large d; choose h = eps/poly(d)"]
STEPS = [
    ("lemma scheme { small eps, h; given error <~ h; %s; show error <~ eps }", "use scheme(error = err)"),
    (
        "estimate scheme: pinn { small eps, h; given error <~ h; %s; show error <~ eps }",
        "use scheme(error = err)",
    ),
]


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize(("step", "use"), STEPS)
@pytest.mark.parametrize(
    "host",
    [
        "theorem t { small eps; use wrap(err = 1/eps); show 1/eps <~ eps }",
        "theorem t { small eps; use scheme(error = 1); show 1 <~ eps }",
        "theorem t { small eps; quantity err; use scheme(error = err); given err >~ 1; show 1 <~ eps }",
    ],
)
def test_a_choice_within_a_step_proves_nothing_absurd(read, choice, step, use, host):
    source = f"{step % choice}\ntheorem wrap {{ small eps; quantity err; {use}; show err <~ eps }}\n"
    assert read.verdict(source) == "proved"
    assert read.errors(source + host) or read.verdict(source + host) == "refuted"
