"""The telling of one proof, while it is written and once it is done."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bnd.kernel.certificate import (
    Axiom,
)
from bnd.kernel.terms import Term
from bnd.render.explanation.citing import (
    Notes,
    Reasons,
)
from bnd.render.explanation.prose import (
    CASE,
    Paragraph,
    Part,
    Phrase,
    is_a_label,
    joined,
    optional,
    say,
)


class Told(NamedTuple):
    body: tuple[Paragraph, ...] = ()
    reasons: Reasons = ()  # from which the end follows
    splits: Reasons = ()  # the cases that are left to the reader there
    is_finished: bool = False  # the body says so itself
    is_needed: bool = False  # it turns on the claim. If not, the case cannot arise.
    is_chain: bool = False  # the body ends with one from the claim's left side to its right

    def _cited(self) -> list[Part]:
        """Without the labels that stand within another reason."""
        inner = {own for reason in self.reasons if isinstance(reason, Phrase) for own in reason.parts[1:]}
        return [
            reason
            for reason in self.reasons
            if not is_a_label(reason) or say(" (by {})", reason) not in inner
        ]

    def grounds(self) -> Part:
        """`, by ...`, to go after the claim."""
        return joined([optional(", by {}", self._cited()), optional(", distinguishing {}", self.splits)], "")

    def finished(self, verb: str = "This follows") -> tuple[Paragraph, ...]:
        if self.is_finished or (self.body and self.body[-1].label == CASE and not self.reasons):
            return self.body
        if (
            self.body
            and self.reasons == (self.body[-1].label,)
            and not self.splits
            and verb == "This follows"
        ):
            last = self.body[-1]
            if not last.below:
                return (*self.body[:-1], last._replace(words=say("{} The claim follows.", last.words)))
        verb = "The claim follows" if self.body and verb == "This follows" else verb
        cited = optional(" from {}" if verb.endswith("follows") else ", by {}", self._cited())
        plainly = " by simplifying" * (verb == "This follows" and not self.reasons and not self.splits)
        end = say("{}{}{}{}.", verb, cited, plainly, optional(", distinguishing {}", self.splits))
        if self.body and not self.body[-1].below and not self.body[-1].label:
            return (*self.body[:-1], Paragraph(joined([self.body[-1].words, end])))
        return (*self.body, Paragraph(end))


@dataclass
class Place:
    """What a step is told in the light of."""

    notes: Notes
    axioms: tuple[Axiom, ...] = ()  # the hypotheses and goals that the proof of this claim draws on
    is_denied: bool = False  # within a proof by contradiction
    is_terse: bool = False
    in_induction: bool = False
    in_a_case: bool = False

    def noting(self, key: tuple[object, object], reasons: Reasons) -> Place:
        return replace(self, notes={**self.notes, key: reasons})


@dataclass
class ProofDraft:
    place: Place
    body: list[Paragraph] = field(default_factory=list)
    pending: list[Part] = field(default_factory=list)
    denied_at: int | None = None  # where in the body a proof by contradiction begins
    constants: list[tuple[int, tuple[Term, ...], Part]] = field(default_factory=list)

    def note(self, key: tuple[object, object], reasons: Reasons) -> None:
        self.place = self.place.noting(key, reasons)

    def add(self, *paragraphs: Paragraph) -> None:
        self.body += paragraphs

    def state(self, words: Part) -> None:
        """A sentence that takes up the reasons so far."""
        self.add(Paragraph(say("{} {}.", optional("By {},", self.pending) or "Now", words)))
        self.pending = []
