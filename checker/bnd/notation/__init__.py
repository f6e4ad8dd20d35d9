"""Terms and claims as a person would write them: in .bnd, in LaTeX, and as sympy expressions."""

from bnd.notation.plain import prose, text
from bnd.notation.symbolic import to_sympy
from bnd.notation.tex import latex, latex_escape, latex_name

__all__ = ["latex", "latex_escape", "latex_name", "prose", "text", "to_sympy"]
