"""Elaborated blocks: a kernel statement, and beside it where each of its parts came from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bnd.diagnostics import Diagnostic, Span
from bnd.kernel.grounding import Grounding
from bnd.kernel.proposition import Proposition
from bnd.kernel.statement import Statement
from bnd.kernel.terms import Term
from bnd.syntax.embedded import Region, Skipped

if TYPE_CHECKING:
    from bnd.elaborate.rereading import Original


@dataclass(frozen=True, slots=True)
class Origin:
    """`span` lies in the block itself: for what a step brought in, it is the step.

    `role` is, for an assumption, "assume" or "slack"; for a hypothesis, "given" (trusted), "condition"
    (narrows the range) or "proved" (a goal of the block `owner`, or that two members of a family are equal);
    for a choice, "choose" or "binding" (made by a step); for a goal, "show", "range" (of a choice),
    "condition" (on a chosen scale), "side" (a step's assumption, or that a value is an integer) or "premise"
    (a given of a theorem that is used).
    """

    role: str
    span: Span
    written: Span  # the line that states it, in whichever block that is
    owner: str  # the name of the block that states it
    cite: str = ""


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    title: str
    loss: str
    fields: tuple[str, ...]
    families: tuple[str, ...]  # those fields that take an index
    span: Span
    sequences: tuple[tuple[str, int], ...] = ()  # those fields that are sequences, with how many indices


@dataclass(eq=False, slots=True)
class Block:
    keyword: str  # "theorem", "refute", "lemma", "estimate" or "arrow"
    name: str
    span: Span  # from the keyword to the closing brace
    title: str
    cite: str
    source: Kind | None  # of an arrow
    target: Kind | None  # of an estimate, an arrow, or a theorem with a path
    proposition: Proposition
    grounding: Grounding
    statement: Statement  # what the kernel makes of those two
    # Each of these five runs parallel to the part of `statement` with the same name.
    assumptions: tuple[Origin, ...]
    hypotheses: tuple[Origin, ...]
    choices: tuple[Origin, ...]
    goals: tuple[Origin, ...]
    general: tuple[Origin, ...]
    variables: tuple[Term, ...]  # parameters, scales and quantities, in order of declaration
    inputs: tuple[Term, ...]
    slacks: tuple[Term, ...]  # the parameters that were declared with `slack`
    fields: dict[str, Term]  # the quantities that are the target's plain fields
    minimize: tuple[Term, Span] | None
    path: tuple[Block, ...]
    uses: tuple[Block, ...]
    notes: tuple[str, ...] = ()  # sentences that a reader of the verdict must see
    hidden_logs: tuple[Term, ...] = ()  # the factor that each `Otilde` stands for
    lost_links: tuple[str, ...] = ()  # why a witness may break what a named term means
    doubtful_signs: tuple[tuple[Term, str], ...] = ()  # a witness that makes one negative does not count
    abbreviations: tuple[tuple[str, tuple[Term, ...], Term], ...] = ()  # each use of a `let`, and its value
    doubt: str = ""  # why the statement may be vacuous or ill-defined: then nothing in it counts as proved
    seconds: float = 0  # that reading it took, which count towards its time limit

    @property
    def has_goals(self) -> bool:
        return bool(self.statement.goals or self.minimize)


@dataclass(slots=True)
class Project:
    """All that one run loaded. A block with an error, or that rests on one, is not in `blocks`."""

    files: list[str] = field(default_factory=list)  # those asked for, without their imports
    texts: dict[str, str] = field(default_factory=dict)  # of every file read, by `Span.file`
    regions: dict[str, tuple[Region, ...]] = field(default_factory=dict)  # where each has source
    absent: list[str] = field(default_factory=list)  # files that were looked for in vain
    is_one_source: bool = False  # a single .bnd file was asked for
    blocks_read: int = 0  # in `files`, with errors or without
    skipped: list[Skipped] = field(default_factory=list)
    kinds: list[Kind] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # each after all that it rests on
    names: set[str] = field(default_factory=set)  # of all blocks, read or not
    originals: dict[Block, Original] = field(default_factory=dict)  # where a printed formula is read back
    failed: dict[Span, str] = field(default_factory=dict)  # the names of the others
    errors: list[Diagnostic] = field(default_factory=list)
    references: list[tuple[Span, Span]] = field(default_factory=list)  # (use of a name, its definition)
