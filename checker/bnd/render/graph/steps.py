"""The derivation of one block: from its givens, through its choices, to its goals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import networkx as nx

from bnd.derivation.results import Checked, Report
from bnd.elaborate.model import Block
from bnd.kernel.orders import has_orders
from bnd.kernel.quantifiers import approach
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, clamped
from bnd.kernel.terms import Term, add, variables
from bnd.notation import latex, text
from bnd.notation.layout import unsigned
from bnd.render import messages
from bnd.render.graph.model import (
    DECIDING,
    PLAIN,
    TRUSTED,
    UNEXPECTED,
    Edge,
    Line,
    Node,
    Picture,
    Run,
    formula,
    joined,
    listing,
    note,
    signed,
    status_of,
)
from bnd.render.graph.orders import Order, Orders, is_settled, multiplied_out, summands
from bnd.render.statement import as_written
from bnd.render.trust import with_its_slack
from bnd.search.interface import PROVED, REFUTED, UNKNOWN, Counterexample, in_order

_LONG_FORMULA = 60
_MOST_INSTANCES = 4  # of a line with indices, that are drawn one by one
_RELATIONS = {"<~": "≲", "<~~": "⪅", "<=": "≤"}
_STATUS_OF_ROLE = {"given": TRUSTED, "proved": PROVED, "condition": PLAIN}
_GOAL_ROLES = {"show": "goal", "range": "range of a choice", "side": "assumption of a step"}


def _quantities(*terms: Term) -> list[Term]:
    return [name for name in variables(*terms) if name.has_unknown]


def _sum(terms: Sequence[Term], marked: Sequence[Term] = ()) -> Line:
    return joined(
        [(formula(term, True),) if term in marked else _breakable(term) for term in terms], Run(" + ")
    )


def _breakable(term: Term) -> Line:
    """A long product is set in parts, so that a line can break between them."""
    if term.op != "mul" or unsigned(term) or len(text(term)) < _LONG_FORMULA or r"\frac" in latex(term):
        return (formula(term),)
    factors = [
        (Run("("), *_sum(summands(factor)), Run(")")) if factor.op == "add" else (formula(factor),)
        for factor in term.args
    ]
    return joined(factors, Run(" * ", r"\,"))


def _relation(op: str, depends: Sequence[Term] | None = None) -> Run:
    sign = rf"\text{{{_RELATIONS.get(op, op)}}}"
    if depends is not None:
        op += f"[{', '.join(map(text, depends))}]"
        sign += "_{" + (",".join(map(latex, depends)) or r"\emptyset") + "}"
    return Run(f" {op} ", rf"\;{sign}\;")


def claim_line(claim: Claim, marked: Sequence[Term] = ()) -> Line:
    if not claim.varies or has_orders(claim):
        return (formula(claim),)
    left, right = (_sum(summands(side), marked) for side in (claim.left, claim.right))
    return (*left, _relation(claim.op, claim.depends), *right)


def _clause(keyword: str, claims: Sequence[Claim]) -> list[Line]:
    return [(note(keyword + "  "), *listing(claims))] if claims else []


def _endings(line: Hypothesis | Goal) -> list[Line]:
    provided = line.provided if isinstance(line, Hypothesis) else ()
    return [
        *_clause("for", [claim for claim in line.within if not approach(claim)]),
        *_clause("as", [claim for claim in (*line.within, *provided) if approach(claim)]),
        *_clause("provided", [claim for claim in provided if not approach(claim)]),
    ]


def _choice_line(choice: Choice) -> Line:
    value = (Run(" = "), *_sum(summands(choice.value))) if choice.value else (note("  is left open"),)
    return (formula(choice.scale), *value)


def _steps_below(block: Block) -> list[Block]:
    found = [block]
    for own in found:
        found += [step for step in dict.fromkeys((*own.path, *own.uses)) if step not in found]
    return found[1:]


class _Derivation:
    def __init__(self, checked: Checked, report: Report) -> None:
        self.verdicts = {own.name: report.checked[own].verdict for own in _steps_below(checked.block)}
        self.block, self.statement, self.outcome = checked.block, checked.block.statement, checked.outcome
        self.results = self.outcome.goals if self.outcome else ()
        self.orders = Orders(self.statement.assumptions)
        self.example = next((r.counterexample for r in self.results if r.counterexample), None)
        self.suppliers: dict[Term, list[Node]] = {}
        self.needs: dict[Node, list[Term]] = {}
        self.deciding: dict[Node, list[Term]] = {}  # the quantities in a node's deciding terms
        self.bounded_by: dict[Term, Node] = {}

    def choices(self) -> Node | None:
        """Also tells `orders` the values, if they are the same for all parameters."""
        if not (self.statement.choices or self.statement.constants):
            return None
        lines: list[Line] = [(note("choose"),), *map(_choice_line, self.statement.constants)]
        found = [*self.outcome.pieces] if self.outcome else []
        cases = [
            (case.when, case.choices) for case in found or (self.outcome.regimes if self.outcome else ())
        ]
        cases = [case for case in cases if case[1]]
        fixed = [choice for choice in self.statement.choices if choice.value or not cases]
        lines += map(_choice_line, fixed)
        for when, choices in cases:
            lines += [(), *_clause("when", when), *map(_choice_line, choices)]
        if len(cases) == 1 and not cases[0][0]:
            # No goal keeps a choice that was found in its range.
            fixed += (Choice(c.scale, c.value and clamped(c.scale, c.value)) for c in cases[0][1])
        ranges = [r for r, o in zip(self.results, self.block.goals, strict=False) if o.role == "range"]
        if all(result.verdict == PROVED for result in ranges):
            for scale, value in in_order({c.scale: c.value for c in fixed if c.value}).items():
                self.orders.learn(scale, value)
        return Node("choose", PLAIN, lines, self.block, ("choices", range(len(self.statement.choices))))

    def _deciding(self, order: Order, parts: Sequence[Term]) -> list[Term]:
        """Those that reach the order for some parameters; with a counterexample, at its parameters."""
        orders, chosen = self.orders, {choice.scale for choice in self.statement.choices}
        if len(parts) == 1:
            return list(parts)
        if not is_settled(order) or any(chosen & base.free for form in order for base in form):
            return []
        if self.example:
            at = {name: value for name, value in self.example.params.items() if not value.free}
            order = [
                a for a in order if not any(orders.below(a, b, at) > orders.below(b, a, at) for b in order)
            ]
        return [part for part in parts if any(form in order for form in orders.of(part))]

    def _lines(self, node: Node, claim: Claim, side: Term) -> Order:
        """Writes the claim, and under it what one of its sides comes to."""
        order, parts = self.orders.of(side), multiplied_out(side)
        deciding = self._deciding(order, parts)
        self.deciding[node] = _quantities(*deciding)
        marked = deciding if len(parts) > 1 else []
        node.lines.append(claim_line(claim, marked))
        if not set(marked) <= set(summands(side)):
            balanced = (note("decided by  "), note("all of its terms")._replace(marked=True))
            node.lines.append(balanced if marked == parts else (note("decided by  "), *_sum(marked, marked)))
        terms = self.orders.terms(order)
        is_put_in = side.free & self.orders.known.keys() and side.free != add(*terms).free
        is_new = is_put_in and (side is claim.right or order != self.orders.of(claim.right))
        if is_new and (side.args or is_settled(order)):
            relation = _relation("<~~" if self.orders.is_loose(side) else "<~")
            node.lines.append(
                (note("left side" if side is claim.left else "right side"), relation, *_sum(terms))
            )
        return order

    def givens(self) -> list[Node]:
        """Each is worked out after those that bound its right side."""
        hypotheses = (*self.statement.hypotheses, *self.statement.general)
        ground = len(self.statement.hypotheses)
        used = {index for result in self.results for index in result.used}
        all_proved = bool(self.results) and all(result.verdict == PROVED for result in self.results)
        nodes, written = {}, set[Hypothesis]()
        instances = Counter(self.block.hypotheses)
        crowded = {origin for origin in self.block.general if instances[origin] > _MOST_INSTANCES}
        for index, (given, origin) in enumerate(
            zip(hypotheses, self.block.hypotheses + self.block.general, strict=True)
        ):
            own = origin.owner == self.block.name
            if own and origin.role == "proved" and index not in used:
                continue  # that two members are equal where their indices are
            if origin in crowded:
                if not given.indices:
                    continue  # the line stands for its instances
            elif (all_proved and index not in used and not own) or (given.indices and origin in instances):
                continue  # it is not needed, or its instances stand for it
            if given.written and as_written(given) in written:
                continue
            written.add(given := as_written(given))
            status = _STATUS_OF_ROLE[origin.role]
            words = origin.role + ("" if own else f" in {origin.owner}")
            if status == PROVED and (verdict := self.verdicts.get(origin.owner)) in (REFUTED, UNKNOWN):
                status, words = verdict, f"claimed in {origin.owner}, which is {verdict}"
            heading = (*signed(status, words), *([note(f"  ·  {origin.cite}")] if origin.cite else ()))
            part = ("general", [index - ground]) if given.indices else ("hypotheses", [index])
            node = nodes[index] = Node(text(given.claim), status, [heading], self.block, part)
            supplied = _quantities(given.claim.left) or _quantities(given.claim.right)
            self.needs[node] = [name for name in _quantities(given.claim.right) if name not in supplied]
            for name in (name for name in supplied if given.indices or name.op != "function"):
                self.suppliers.setdefault(name, []).append(node)
        graph = self.graph(list(nodes.values()))
        condensed = nx.condensation(graph)
        rank = {part: place for place, part in enumerate(nx.topological_sort(condensed))}
        for index in sorted(nodes, key=lambda i: rank[condensed.graph["mapping"][nodes[i]]]):
            node, given = nodes[index], as_written(hypotheses[index])
            claim, when = with_its_slack(given), [part for part in given.when if not self.orders.holds(part)]
            is_a_bound = claim.left.op == "quantity" and claim.left not in claim.right.free
            if is_a_bound and not (given.indices or has_orders(claim)):
                order = self._lines(node, claim, claim.right)
                applies = not when and all(
                    not approach(own) and self.orders.holds(own) for own in given.provided
                )
                if applies and self._improves(order, claim.left):
                    self.orders.learn(claim.left, claim.right)
                    self.bounded_by[claim.left] = node
            else:
                node.lines.append(claim_line(claim))
            node.lines += _endings(given) + _clause("when", when)
        return list(nodes.values())

    def _improves(self, order: Order, quantity: Term) -> bool:
        old = self.orders.known.get(quantity)
        return old is None or is_settled(order) > is_settled(old) or self.orders.within(order, old)

    def goals(self) -> list[Node]:
        nodes, routine = [], []
        for index, (origin, result) in enumerate(zip(self.block.goals, self.results, strict=True)):
            goal = as_written(self.statement.goals[index])
            if origin.role not in ("show", "premise") and result.verdict == PROVED:
                routine += [index] if goal.claim.free else []
                continue
            heading = signed(result.verdict, f"{_GOAL_ROLES.get(origin.role, origin.role)}: {result.verdict}")
            node = Node(text(goal.claim), result.verdict, [heading], self.block, ("goals", [index]))
            self.needs[node] = _quantities(goal.claim.left, goal.claim.right)
            if has_orders(goal.claim):
                node.lines.append(claim_line(goal.claim))
            else:
                self._lines(node, goal.claim, goal.claim.left)
            node.lines += _endings(goal) + _clause("when", goal.when)
            if result.counterexample:
                node.lines += [(), *self._refutation(index, result.counterexample)]
            elif result.reason:
                node.lines.append((note(result.reason),))
            nodes.append(node)
        if routine:
            claims = list(dict.fromkeys(self.statement.goals[index].claim for index in routine))
            lines = [signed(PROVED, "side conditions: proved"), listing(claims)]
            nodes.append(Node("side conditions", PROVED, lines, self.block, ("goals", routine)))
        return nodes

    def best(self) -> list[Node]:
        if not (self.block.minimize and self.outcome and self.outcome.regimes):
            return []
        target, regimes = self.block.minimize[0], self.outcome.regimes
        status = PROVED if all(regime.certified for regime in regimes) else PLAIN
        lines = [signed(status, "best rate" + ("" if status == PROVED else " found, not certified"))]
        for regime in regimes:
            rate = claim_line(Claim(target, "<~", regime.bound)) if regime.bound else (Run("out of reach"),)
            looseness = (note("  up to logs, slack and poly"),) if regime.loose else ()
            lines += [(), rate + looseness, *_clause("when", regime.when)]
        node = Node(f"minimize {text(target)}", status, lines, self.block)
        self.needs[node] = self.deciding[node] = _quantities(target)
        return [node]

    def _refutation(self, index: int, example: Counterexample) -> list[Line]:
        dominant, size, allowed = example.dominant_term, example.dominant_size, example.allowed_size
        if not (dominant and size and allowed) or dominant.op == "quantity" or dominant is size:
            sentences = messages.counterexample(self.block, index, example)
            return [(Run(s.replace("`", "").replace(" = ", "\u00a0=\u00a0"), size=12),) for s in sentences]
        in_t = example.along in size.free | allowed.free
        scales = {name: value for name, value in example.scales.items() if in_t or not value.varies}
        where = [Claim(name, "=", value) for name, value in (example.params | scales).items()]
        finding = (
            formula(dominant, marked=True),
            Run("  is  "),
            formula(size),
            Run(",  not  "),
            formula(allowed),
        )
        return [finding, *([(note("at  "), *(r._replace(size=11) for r in listing(where)))] if where else ())]

    def graph(self, nodes: list[Node]) -> nx.DiGraph:
        graph = nx.DiGraph()
        graph.add_nodes_from(nodes)
        for node in nodes:
            for name in self.needs.get(node, ()):
                decides = name in self.deciding.get(node, ())
                for supplier in self.suppliers.get(name, ()):
                    if decides and self.bounded_by.get(name) is supplier:
                        graph.add_edge(supplier, node, decides=True)
                    else:
                        graph.add_edge(supplier, node)
        return graph


def _upstream(graph: nx.DiGraph, ends: list[Node]) -> set[Node]:
    return {node for layer in nx.bfs_layers(nx.reverse_view(graph), ends) for node in layer}


def derivation_picture(checked: Checked, report: Report) -> Picture:
    block, derivation = checked.block, _Derivation(checked, report)
    choose, givens = derivation.choices(), derivation.givens()
    goals = derivation.goals() + derivation.best()
    graph = derivation.graph(givens + goals)
    if goals:  # what a step brings in is of no interest unless a goal rests on it
        needed = _upstream(graph, goals)
        graph.remove_nodes_from(
            node
            for node in givens
            if node not in needed and node.status != PLAIN and node.part
            if getattr(block, node.part[0])[node.part[1][0]].owner != block.name
        )
    deciding = nx.subgraph_view(graph, filter_edge=lambda tail, head: "decides" in graph[tail][head])
    chain = _upstream(deciding, [node for node in goals if node.status == REFUTED] or goals)
    picture = Picture("derivation", f"Derivation of {block.name}", list(graph))
    for tail, head, decides in graph.edges(data="decides"):
        picture.edges.append(Edge(tail, head, band=DECIDING if decides and head in chain else ""))
    if choose:
        picture.nodes.append(choose)
        moved = _moved_by_choices(checked, graph, goals)
        picture.edges += (Edge(choose, goal) for goal in goals if goal in moved)
    name = block.name + (f" ({block.title})" if block.title else "")
    status = status_of(checked)
    verdict = messages.verdict(checked) + ", but it was expected to be refuted" * (status == UNEXPECTED)
    picture.heading = [(Run(name + "   ", size=16, bold=True), *signed(status, verdict, 14))]
    picture.heading += _clause("for", block.statement.assumptions)
    runs = [run for line in picture.lines() for run in line]
    if any(edge.band for edge in picture.edges) or any(run.marked for run in runs):
        picture.bands[DECIDING] = "deciding term"
    if any("⪅" in run.tex for run in runs):
        picture.caption = [
            (Run("<~~", "⪅", 11), note("  a bound up to poly factors and the slack of the givens"))
        ]
    return picture


def _moved_by_choices(checked: Checked, graph: nx.DiGraph, goals: list[Node]) -> set[Node]:
    statement = checked.block.statement
    chosen = {choice.scale for choice in statement.choices}
    direct = [
        node
        for node in graph
        if node.part is None
        or node.name == "side conditions"
        or any(chosen & getattr(statement, node.part[0])[index].claim.free for index in node.part[1])
    ]
    return _upstream(nx.reverse_view(graph), direct)
