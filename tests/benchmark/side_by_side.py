"""bnd and z3 on the same theorems, in one process and on one core."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from asking import DIRECT, PATIENCE, attempts
from drawn import FAMILIES, drawn
from logarithms import NotEncodable
from measuring import LIBRARY, Target, best, duration, print_table

from bnd.derivation.checking import judged
from bnd.elaborate.model import Block
from bnd.elaborate.project import load
from bnd.kernel.terms import subterms
from bnd.render.terminal.report import report_text
from bnd.render.terminal.style import Palette
from bnd.resources import THEOREMS
from bnd.search.decide import decide
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN

CASES = Path(__file__).parents[1] / "cases"
FOLDERS = {"library": LIBRARY, "examples": THEOREMS / "examples", "cases": CASES}
CORPORA = (*FAMILIES, *FOLDERS)


class Row(NamedTuple):
    block: Block
    verdict: str
    seconds: float
    attempts: list  # those of z3 that count, the quickest first
    excuse: str  # why there are none

    @property
    def direct(self):
        """Where the direct encoding gave no answer, the time of the best one stands in."""
        return next((attempt for attempt in self.attempts if attempt.way == DIRECT), self.attempts[0])


def by_z3(options, block, verdict):
    if block.minimize:
        return [], "z3 is not asked for a best rate"
    try:
        found = attempts(options, block.statement, integers=False)
        if found and (found[0].verdict, verdict) == (REFUTED, PROVED):
            found = attempts(options, block.statement, integers=True) or found
    except NotEncodable as obstacle:
        return [], f"logarithms cannot express {obstacle}"
    if not found:
        return [], f"z3 gave no answer within {PATIENCE:.0f} s"
    if verdict not in (found[0].verdict, UNKNOWN):
        return [], f"bnd says {verdict}, and the encoding says {found[0].verdict}"
    return found, ""


def decided(statement, inputs, minimize, seconds=10):
    return decide(statement, inputs=inputs, minimize=minimize, seconds=seconds)


def compared(options, block):
    minimize = block.minimize and block.minimize[0]
    seconds, outcome = best(options, partial(decided, block.statement, block.inputs, minimize))
    return Row(block, outcome.verdict, seconds, *by_z3(options, block, outcome.verdict))


def is_symbolic(statement):
    powers = [part for part in subterms(*statement.terms()) if part.op == "pow" and part.varies]
    return any(name.op in ("param", "slack") for power in powers for name in power.args[1].free)


def without_others(project, blocks):
    """The texts, less the theorems that are neither among `blocks` nor needed by them."""
    needed = set(blocks)
    for block in reversed(project.blocks):
        if block in needed:
            needed.update(block.path, block.uses)
    lines = {file: text.split("\n") for file, text in project.texts.items()}
    for block in project.blocks:
        if block not in needed:
            span = block.span
            lines[span.file][span.line - 1 : span.end_line] = [""] * (span.end_line - span.line + 1)
    return {file: "\n".join(kept) for file, kept in lines.items()}


def sound(files, texts):
    project = load(files, texts)
    if project.errors:
        raise RuntimeError(project.errors[0])
    return project


def from_text_to_text(options, project, blocks):
    """Seconds to parse and elaborate, to decide, and to print."""
    texts = without_others(project, blocks)
    files = list(dict.fromkeys(block.span.file for block in blocks))
    loading, loaded = best(options, partial(sound, files, texts))
    deciding, report = best(
        options,
        partial(
            judged,
            loaded,
            lambda tasks: (decided(t.statement, t.inputs, t.minimize, t.seconds) for t in tasks),
        ),
    )
    printing, _ = best(options, partial(report_text, report, Palette(colour=False)))
    return loading, deciding, printing


def loaded_corpus(options, corpus):
    if corpus in FAMILIES:
        return sound([f"{corpus}.bnd"], {f"{corpus}.bnd": drawn(corpus, options.seed, options.count)})
    files = [CASES / "reports.bnd"] if options.quick else sorted(FOLDERS[corpus].glob("*.bnd"))
    return sound(list(map(str, files)), {})


def summary(rows, stages):
    def mean(times):
        return duration(geometric_mean(times))

    return [
        len(rows),
        mean(row.seconds for row in rows),
        mean(row.attempts[0].solving for row in rows),
        mean(row.direct.solving for row in rows),
        mean(min(a.solving + a.building for a in row.attempts) for row in rows),
        " + ".join(map(duration, stages)),
        duration(sum(row.attempts[0].solving for row in rows)),
        duration(sum(row.direct.solving for row in rows)),
    ]


def quicker(ratio):
    return f"{ratio:.2f} times faster" if ratio >= 1 else f"{1 / ratio:.2f} times slower"


def targets(groups, stages):
    for verdict in (PROVED, REFUTED):
        keys = [key for key in groups if key[1:] == ("symbolic", verdict)]
        rows = [row for key in keys for row in groups[key]]
        if not rows:
            continue
        ours = sum(sum(stages[key]) for key in keys)
        for rival, times in (
            ("direct", [row.direct.solving for row in rows]),
            ("tuned", [row.attempts[0].solving for row in rows]),
        ):
            scope = f"{len(rows)} {verdict} with symbolic exponents, against z3 {rival}"
            mean = geometric_mean(times) / geometric_mean(row.seconds for row in rows)
            yield Target(
                f"Search plus kernel, geometric mean: {scope}", quicker(mean), "2 times faster", mean >= 2
            )
            measured = f"{duration(ours)} against {duration(sum(times))}"
            yield Target(f"With parsing and output, total: {scope}", measured, "faster", ours < sum(times))


def print_each(rows):
    print_table(
        "Each theorem",
        ["Theorem", "Verdict", "bnd", "z3 tuned", "Way", "z3 direct", "Building"],
        (
            [row.block.name, row.verdict, duration(row.seconds)]
            + (
                [duration(a.solving), a.way, duration(row.direct.solving), duration(a.building)]
                if (a := next(iter(row.attempts), None))
                else [row.excuse, "", "", ""]
            )
            for row in rows
        ),
    )


def theorems(options):
    groups, stages, everything = defaultdict(list), {}, []
    for corpus in options.corpus or ((*FAMILIES, "cases") if options.quick else CORPORA):
        project = loaded_corpus(options, corpus)
        for block in project.blocks:
            if block.statement.goals or block.minimize:
                everything.append(row := compared(options, block))
                if row.attempts:
                    exponents = "symbolic" if is_symbolic(block.statement) else "numeric"
                    groups[corpus, exponents, row.attempts[0].verdict].append(row)
        for key in groups.keys() - stages.keys():
            stages[key] = from_text_to_text(options, project, [row.block for row in groups[key]])
    if options.each:
        print_each(everything)
    heading = ["Theorems", "Count", "bnd", "z3 tuned", "z3 direct", "z3 tuned with building"]
    heading += ["bnd total: read + decide + print", "z3 tuned total", "z3 direct total"]
    order = sorted(groups, key=lambda key: (key[1] != "symbolic", key[2], key[0]))
    print_table(
        "Side by side",
        heading,
        (["{}, {} exponents, {}".format(*key), *summary(groups[key], stages[key])] for key in order),
    )
    print(f"\n{METHOD}\n")
    left_out = defaultdict(list)
    for row in everything:
        if row.excuse:
            left_out[f"Left out, as {row.excuse}"].append(row)
        if row.verdict == UNKNOWN:
            left_out["Unknown to bnd"].append(row)
    for reason, rows in sorted(left_out.items()):
        names = ", ".join(f"`{row.block.name}`" for row in rows)
        print(f"- {reason} ({len(rows)}; bnd takes {duration(sum(row.seconds for row in rows))}): {names}.")
    return [*targets(groups, stages), frequency_triples(options)]


def frequency_triples(options):
    project = sound([str(CASES / "reports.bnd")], {})
    blocks = [block for block in project.blocks if block.name == "two_frequency_triples"]
    seconds = sum(from_text_to_text(options, project, blocks))
    return Target(
        "`two_frequency_triples`, from text to text", duration(seconds), "under 50 ms", seconds < 0.05
    )


METHOD = """\
Times are geometric means unless they are called totals. "bnd" is the search plus the kernel. z3's time is
that of `check()` alone, with one query for each goal or one for the theorem, whichever is quicker, and it
stops at the first counterexample. "Direct" hands the claims, in logarithms, to `z3.Solver()`. "Tuned" is the
quickest of that and of three solvers on a presolved formula, picked with hindsight for each theorem. Where
only a tuned way answers, its time counts for both. A theorem counts on both sides or on neither, so z3 pays
nothing for a time-out. One that only z3 decides counts with the time that bnd spent on it."""
