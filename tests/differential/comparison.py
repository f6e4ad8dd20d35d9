"""The one place where the differential test meets the checker."""

from bnd.derivation.checking import check

RESULTS = ("agree", "unknown", "disagree", "error")


def compare(draw):
    """One of RESULTS, and the theorem with both verdicts in a comment, as a file that should check."""
    report = check(["drawn.bnd"], texts={"drawn.bnd": draw.source})
    expected = "proved" if draw.true else "refuted"
    if report.errors:
        result, said = "error", report.errors[0].message
    else:
        said = report.theorems[0].verdict
        result = {expected: "agree", "unknown": "unknown"}.get(said, "disagree")
    source = draw.source if draw.true else draw.source.replace("theorem", "refute", 1)
    return result, f"# oracle: {expected}; checker: {said}\n{source}"


def fails(family, result):
    """Powers with real parameters are decidable, so there "unknown" is a fault too."""
    return result != "agree" and (result != "unknown" or family == "powers")
