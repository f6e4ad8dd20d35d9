from fractions import Fraction

import pytest
import sympy

from bnd.kernel.statement import Claim
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, ceil, floored_log, ln, maximum, number, summation, variable
from bnd.notation import latex, latex_name, text, to_sympy

a, b, r, s = (variable(name, "param") for name in "abrs")
eps, h, delta = (variable(name, "small") for name in ("eps", "h", "delta"))
M, d = variable("M", "large"), variable("d", "large")
level = variable("l", "index", True)
THREE = number(3)


@pytest.mark.parametrize(
    ("subject", "plain", "tex"),
    [
        (a - b, "a - b", "a - b"),
        (ONE - a, "1 - a", "1 - a"),
        (a - (b + ONE), "a - (b + 1)", "a - (b + 1)"),
        (-a - b, "-a - b", "-a - b"),
        (M / h, "M/h", r"\frac{M}{h}"),
        (a / (b * r), "a/(b*r)", r"\frac{a}{b r}"),
        ((a + ONE) / TWO, "(a + 1)/2", r"\frac{a + 1}{2}"),
        (eps**-TWO, "eps^-2", r"\varepsilon^{-2}"),
        (eps ** number(Fraction(3, 8)), "eps^(3/8)", r"\varepsilon^{3/8}"),
        (M**-HALF, "M^(-1/2)", "M^{-1/2}"),
        (eps ** -(a + ONE / b), "eps^-(a + 1/b)", r"\varepsilon^{-(a + 1/b)}"),
        (M**HALF, "sqrt(M)", r"\sqrt{M}"),
        ((h**a) ** b, "(h^a)^b", "(h^{a})^{b}"),
        (HALF**M, "(1/2)^M", r"\left(\frac{1}{2}\right)^{M}"),
        (M**TWO * delta * h**-TWO, "M^2 * delta * h^-2", r"M^{2} \, \delta \, h^{-2}"),
        (h**THREE / TWO, "(h^3)/2", r"\frac{h^{3}}{2}"),
        (M * h**r / s, "M * (h^r) / s", r"\frac{M \, h^{r}}{s}"),
        (a * TWO**M, "a * 2^M", r"a \cdot 2^{M}"),
        (floored_log(ONE / eps), "log(1/eps)", r"\log(1/\varepsilon)"),
        (ln(TWO), "ln(2)", r"\ln(2)"),
        (d ** variable("k", "degree"), "poly(d)", r"\mathrm{poly}(d)"),
        (ceil(M * h), "ceil(M * h)", r"\lceil M \, h\rceil"),
        (
            summation(level, ZERO, M, h + TWO**level) * h,
            "sum(l = 0..M, h + 2^l) * h",
            r"\left(\sum_{l = 0}^{M} (h + 2^{l})\right) \, h",
        ),
        (Claim(h, "<~", eps, (r, s)), "h <~[r, s] eps", r"h \lesssim_{r, s} \varepsilon"),
        (Claim(h, "<~", eps, ()), "h <~[] eps", r"h \lesssim_{\emptyset} \varepsilon"),
        (Claim(ZERO, "<", a), "a > 0", "a > 0"),
        (Claim(ceil(a / TWO), "=", a / TWO), "a/2 is an integer", r"\frac{a}{2} \in \mathbb{Z}"),
    ],
)
def test_written_as_a_person_would(subject, plain, tex):
    assert (text(subject), latex(subject)) == (plain, tex)


def test_a_floor_is_spelt_out_where_logs_are_exact():
    assert text(Claim(floored_log(M), "<=", M)) == "max(1, log(M)) <= M"


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        ("alpha_1", r"\alpha_{1}"),
        ("N_train", r"N_{\mathrm{train}}"),
        ("c_i_eps", r"c_{i,\varepsilon}"),
        ("error", r"\mathrm{error}"),
        ("taylor.M", r"\mathrm{taylor}.M"),
        ("my_step.norm(2)", r"\text{my\_step}.\mathrm{norm}(2)"),
        ("l'", "l'"),
        ("rho_hat_d", r"\hat{\rho}_{d}"),
        ("N_0_star", r"{N_{0}^{\ast}}"),
        ("coût", r"\text{coût}"),
        ("50% $x{", r"\text{50\% \$x\{}"),
        ("input", r"\mathrm{input}"),
    ],
)
def test_names_in_latex(name, tex):
    assert latex_name(name) == tex


def test_sympy_expressions_use_plain_symbols():
    assert to_sympy(maximum(a, ONE / s) + floored_log(d)) == sympy.sympify("Max(a, 1/s) + Max(1, log(d))")
    assert to_sympy(summation(level, ZERO, a, TWO**level)).subs("a", sympy.Rational(5, 2)).doit() == 7
