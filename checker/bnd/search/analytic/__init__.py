"""Signs of terms with exp, ln, roots, rounding and sums. Sample points choose each move towards a proof."""
