r"""Members as they are printed: `E^{n+1}`, `x^{(k)}`, `u_j^n` and `N_i(t)`.

The parser takes them for powers and products. A member is read where the block has no use for the name alone,
and where it is not plainly a power: a false member loses a proof, and may give a false witness.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from bnd.diagnostics import InputError
from bnd.elaborate.edits import added, written
from bnd.elaborate.scope import QUANTITY_ROLES, Scope
from bnd.elaborate.subscripts import IMPLICIT_INDICES, LAST_INDICES, Letters, splits, subscript_atoms
from bnd.kernel.terms import SCALES
from bnd.syntax import tree
from bnd.syntax.named_terms import MEAN_LETTERS, Atom
from bnd.syntax.names import pattern
from bnd.syntax.tokens import between, touches
from bnd.syntax.tree import Apply, Expression, Indexed, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import Bound, children, descendants, formulas, mapped, mentions, scoped, with_formulas

_Stem = tuple[str, int]  # with how many indices its subscript has
Placed = tuple[Expression, Bound]
_MOST_PRIMES = 9
_RAISED, _BRACKETED, _CALLED = "^{%s}", "^{(%s)}", "(%s)"


class _Shape(NamedTuple):
    stem: str
    lower: int  # how many indices its subscript has
    rest: str
    upper: int


class _Form(NamedTuple):
    shape: _Shape
    base: Expression
    head: Name
    lower: tuple[Expression, ...]
    upper: tuple[Expression, ...]


class Scripted:
    def __init__(
        self,
        scope: Scope,
        may_index: Callable[[str], bool],
        with_moduli: Callable[[Iterable[Placed]], Iterable[Placed]],
        lines: list[tree.Line],
    ) -> None:
        self.scope, self.may_index, self._with_moduli = scope, may_index, with_moduli
        self._start = lines[0].span
        self._givens = [line for line in lines if isinstance(line, tree.Assert) and line.keyword == "given"]
        self.templates: dict[str, str] = {}  # by the name of the sequence
        self._names: dict[_Shape, str] = {}
        self._alone: set[_Stem] = set()  # those that stand somewhere with no such index
        self._left: set[str] = set()  # the names that givens may introduce
        self._terms = [term for line in lines if isinstance(line, tree.Declare) for term in line.terms]
        self._declared = {_declared_stem(term) for term in self._terms if isinstance(term, Apply | Indexed)}
        self._called = {term.head.name for term in self._terms if isinstance(term, Apply)}
        self._functions = self._called | {n for n, s in scope.names.items() if s.template.endswith(")")}
        self._own: set[_Shape] = set()  # those that are declared as they are written
        self._declared |= {
            (name, s.arity) if s.arity else _stem(name)
            for name, s in scope.names.items()
            if s.arity or _stem(name)[1]
        }
        lets = (line for line in lines if isinstance(line, tree.Let))
        self._lets = {(x.name.name, len(x.indices)) if x.indices else _stem(x.name.name) for x in lets}

    def learn(self, nodes: list[Placed], lefts: list[Placed]) -> None:
        """`lefts` are those on the left of a given."""
        self._called |= {node.head.name for node, _ in nodes if isinstance(node, Apply)}
        forms = [(form, bound) for node, bound in nodes for form in self._forms(node, bound)]
        forms = [
            (f, bound) for f, bound in forms if f.shape.rest == _CALLED or self._counts(f.upper[0], bound)
        ]
        started = {form.shape for form, _ in forms if _is_start(form) and not self._is_declared(form.shape)}
        started |= {form.shape for x in self._givens for form, _ in self._forms_in(x) if _is_start(form)}
        # Beside `x^{d+1}`, `x^2` is a square. It is a member only if an index runs through such steps.
        stepped = started | {
            form.shape
            for form, bound in forms
            if isinstance(form.upper[0], Operation) and _runs(form.upper[0], bound)
        }
        heads = {id(f.base) for f, _ in forms if f.shape in stepped or not isinstance(f.upper[0], Number)}
        products = (node.args for node, _ in nodes if isinstance(node, Operation) and node.op == "*")
        heads |= {id(_base(x)) for args in products for x, y in pairwise(args) if _joins(x, y)}
        heads |= {id(_base(node)) for node, _ in nodes if is_exponential(node) or _label(node)}
        for node, bound in nodes:
            if id(node) not in heads:
                self._alone.update((stem, len(lower)) for stem, lower in self._stems(node, bound))
        labels = {id(_label(node)) for node, _ in lefts}
        self._left = {node.name for node, _ in lefts if isinstance(node, Name) and id(node) not in labels}
        bounded = {
            form.shape
            for node, bound in lefts
            if is_exponential(node)
            for form in self._forms(node, bound)
            if any(name.name in IMPLICIT_INDICES and name.name in bound for name in mentions(form.upper[0]))
            and self._counts(form.upper[0], bound)
        }
        for node, bound in lefts:
            for factor in beside_an_unknown(node, self.scope, bound):
                shapes = {form.shape for form in self._forms(factor, bound) if is_exponential(factor)}
                if shapes & bounded and not shapes & started and not any(map(is_exponential, self._terms)):
                    x = typed_text(factor) or "e^n"
                    message = f"`{x}` has two readings: an exponential, or a member of a sequence"
                    raise InputError(factor.span, message, "write `exp(...)`, or declare `quantity e^n`")
        for term in self._terms:
            own = next(self._forms(term, self._letters(term)), None) if isinstance(term, Operation) else None
            if own and isinstance(own.upper[0], Name):
                self._add(own)
                self._own.add(own.shape)
        for form, bound in forms:
            is_euler = form.shape[:2] == ("e", 0) and form.shape not in bounded
            has_start = form.shape in started
            is_new = form.shape not in self._names and self._is_evidence(form, bound, has_start, is_euler)
            if is_new and (has_start or form.shape.rest != _RAISED or self._is_no_power(form, bound, forms)):
                self._add(form)

    def _is_no_power(self, form: _Form, bound: Bound, forms: list[tuple[_Form, Bound]]) -> bool:
        """For a superscript that may be an index. Raises InputError if nothing says which it is."""
        shape, index = form.shape, form.upper[0]
        if (shape.stem, shape.lower + 1) in self._declared:
            return True
        if not any(name.name in bound or self._may_count_steps(name.name) for name in mentions(index)):
            return False
        is_declared = self._is_declared(shape)
        if any(self._has_a_step(line, shape, is_declared) for line in self._givens):
            return True
        uppers = {typed_text(other.upper[0]) for other, _ in forms if other.shape == shape}
        given = [(f.upper[0], b) for x in self._givens for f, b in self._forms_in(x) if f.shape == shape]
        if is_declared:
            lefts = ((link.left, line) for line in self._givens for link in line.comparisons)
            if not any(_base(x) is form.base and _runs(index, _indices(line)) for x, line in lefts):
                return False
        elif len(uppers) == 1 or not given or any(_runs(*pair) for pair in given):
            return True
        raise self._power_or_member(form, is_declared)

    def _power_or_member(self, form: _Form, is_declared: bool) -> InputError:
        x, n, span = typed_text(form.base), typed_text(next(mentions(form.upper[0]))), form.base.span
        fixes = [added(self._start, f"quantity {x}"), added(self._start, f"quantity {x}^{n}")]
        hint = f"declare `quantity {x}` for the first, or `quantity {x}^{n}` for the second"
        if is_declared:
            fixes = [written(span, f"({x})")]
            hint = f"write `({x})^{n}` for the first, or declare `{x}^{n}` in place of `{x}` for the second"
        message = f"`{x}^{n}` has two readings: a power, or a member of a sequence"
        return InputError(span, message, hint).offering(*fixes)

    def _may_count_steps(self, name: str) -> bool:
        """The p of `x^{p-1}` does not."""
        symbol = self.scope.names.get(name)
        return name.partition("_")[0] in IMPLICIT_INDICES | LAST_INDICES or bool(
            symbol and symbol.role in SCALES and symbol.integer and name not in tuple("pqrd")
        )

    def _is_declared(self, shape: _Shape) -> bool:
        """Whether what stands under the superscript is."""
        return shape[:2] in self._declared or (not shape.lower and shape.stem in self.scope.names)

    def _forms_in(self, line: tree.Assert) -> Iterator[tuple[_Form, Bound]]:
        nodes = (pair for root in formulas(line) for pair in self._with_moduli(scoped(*root)))
        return ((form, bound) for node, bound in nodes for form in self._forms(node, bound))

    def _has_a_step(self, line: tree.Assert, shape: _Shape, needs_a_for: bool) -> bool:
        """Whether it links two members, as a recursion does."""
        uppers = [form.upper[0] for form, _ in self._forms_in(line) if form.shape == shape]
        if needs_a_for and not any(_runs(upper, _indices(line)) for upper in uppers):
            return False
        return len(set(map(typed_text, uppers))) > 1

    def _letters(self, declared: Expression) -> Bound:
        own = [name.name for arg in getattr(declared, "args", ())[-1:] for name in mentions(arg)]
        return (*own, *sorted(IMPLICIT_INDICES.difference(self.scope.names)))

    def _stems(self, node: Expression, bound: Bound) -> Iterator[tuple[str, tuple[Expression, ...]]]:
        if isinstance(node, Indexed) and not node.head.owner:
            yield node.head.name, node.args
        elif isinstance(node, Name) and not node.owner and node.name not in bound:
            letters = Letters(bound, self.may_index)
            yield from ((s.stem, s.args) for s in splits(node, letters) if not _holds(s.labels, bound))
            if not any(_holds(piece, bound) for piece in subscript_atoms(node, letters)):
                yield node.name, ()

    def _forms(self, node: Expression, bound: Bound) -> Iterator[_Form]:
        base = _base(node)
        if isinstance(node, Apply) and "_" in node.head.name:
            rest, upper = _CALLED, node.args
        elif isinstance(node, Operation) and node.op == "^":
            inner = _inside(node.args[1])
            rest, upper = (_RAISED if inner is _inside(inner) else _BRACKETED), (_inside(inner),)
        else:
            return
        head = base.head if isinstance(base, Indexed) else base
        if isinstance(head, Name) and self._are_indices(upper, bound):
            symbol = self.scope.names.get(head.name) if head is base else None
            if not symbol or (symbol.role in QUANTITY_ROLES and rest != _CALLED):
                for stem, lower in self._stems(base, bound):
                    if (lower or rest != _CALLED) and (stem, len(lower)) not in self._lets:
                        yield _Form(_Shape(stem, len(lower), rest, len(upper)), base, head, lower, upper)

    def _are_indices(self, nodes: tuple[Expression, ...], bound: Bound) -> bool:
        names = (name.name for node in nodes for name in mentions(node))
        has_term = any(isinstance(part, NamedTerm) for node in nodes for part in descendants(node))
        return not has_term and all(name in bound or self.may_index(name) for name in names)

    def _counts(self, node: Expression, bound: Bound) -> bool:
        """Whether it is like `0`, `N`, `n + 1` or `n - 1/2`, and not like `1 + 2/d`."""
        if isinstance(node, Operation) and node.op in ("+", "-"):
            first, last = node.args[0], node.args[-1]
            is_led = not isinstance(first, Number) or _runs(last, bound) or self._counts(last, bound)
            return is_led and self._counts(first, bound)
        if isinstance(node, Name):
            symbol = self.scope.names.get(node.name)
            return node.name in bound or bool(symbol and (symbol.integer or symbol.role in ("let", "large")))
        return isinstance(node, Number) and node.value.denominator == 1

    def _is_evidence(self, form: _Form, bound: Bound, has_start: bool, is_euler: bool) -> bool:
        shape = form.shape
        if form.lower and not any(name.name in bound for arg in form.lower for name in mentions(arg)):
            return False
        if shape.rest == _CALLED:
            is_taken = shape[:2] in self._alone or shape[:2] in self._declared
            return not is_taken and not pattern("_(prime|dot)").search(shape.stem)
        names = [name.name for name in mentions(form.upper[0])]
        is_step = bool(names) and (has_start or isinstance(form.upper[0], Operation))
        is_first = _is_start(form) and not (is_euler or shape[:2] in self._alone or self._is_declared(shape))
        if not (is_step or is_first or shape.rest == _BRACKETED or any(name in bound for name in names)):
            return False
        is_base = shape[:2] in self._alone or (
            bool(form.lower) and shape[:2] in self._declared and not is_step
        )
        return has_start or not (is_euler or (shape.rest == _RAISED and is_base))

    def _add(self, form: _Form) -> None:
        shape, typed = form.shape, form.head.typed or form.head.name
        if shape not in self._names:
            holes = [f"#{place + 1}" for place in range(shape.lower + shape.upper)]
            stem = shape.stem
            if not shape.lower or (form.head.name.partition("_")[0] == stem):
                stem = typed.partition("_")[0] if shape.lower else typed
            stem = f"{{{stem}}}" if "^" in stem or (shape.lower and "_" in stem) else stem
            lower = f"_{{{', '.join(holes[: shape.lower])}}}" * bool(shape.lower)
            template = stem + lower + shape.rest % ", ".join(holes[shape.lower :])
            letters = "jlm"[: shape.lower].ljust(shape.lower, "j") + "nkipq".ljust(shape.upper, "k")
            name = pattern("#([0-9]+)").sub(lambda hole: letters[int(hole[1]) - 1], template)
            own = shape.stem, len(holes)
            is_spelt_otherwise = (
                own in self._alone or shape.stem in self.templates or shape.stem in self._functions
            )
            is_declared = own in self._declared and not is_spelt_otherwise
            self._names[shape] = shape.stem if is_declared else name
            self.templates[self._names[shape]] = template

    def line(self, line: tree.Line) -> tree.Line:
        if not isinstance(line, tree.Declare):
            return with_formulas(line, self.formula)
        if line.role not in ("quantity", "real"):
            return line
        terms = [self.formula(term, self._letters(term)) for term in line.terms]
        names = list(line.names)
        items: list[Name | Indexed] = [
            *line.names,
            *[term for term in line.terms if isinstance(term, Indexed)],
        ]
        for item in items:
            stem = _declared_stem(item)  # `real E` speaks of `E^n` too, and `real u[j]` of `u_j^n`
            own = [shape for shape in self._names if shape[:2] == stem]
            terms += [self._member(item, s, (Name(item.span, "n"),) * (s.lower + s.upper)) for s in own]
            if own and stem not in self._alone and isinstance(item, Name):
                self.scope.names.pop(item.name, None)
                names.remove(item)
        for term in terms:
            if isinstance(term, Operation):
                raise InputError(term.span, "a power cannot be declared", "declare its base, or write `E^n`")
        kept = tuple(term for term in terms if isinstance(term, Apply | Indexed | NamedTerm))
        return replace(line, names=tuple(names), terms=kept)

    def _member(self, at: Expression, shape: _Shape, args: tuple[Expression, ...]) -> Indexed:
        name = self._names[shape]
        return Indexed(at.span, Name(at.span, name), args, "{}")

    def formula(self, node: Expression, bound: Bound) -> Expression:
        for form in self._forms(node, bound) if self._names else ():
            if form.shape in self._names and self._is_member(form, node, bound):
                return self._member(node, form.shape, (*form.lower, *form.upper))
        base, label = _base(node), _label(node)
        if isinstance(base, Name) and _is_bracketed_index(node, bound) and base.name in self.scope.names:
            x = typed_text(node)
            message = f"`{x}` has two readings: a power, or a member of a sequence"
            raise InputError(
                node.span, message, f"leave out the round brackets, or declare `quantity {x}` alone"
            )
        if isinstance(base, Name) and label and label.name not in (*self.scope.names, *self._left):
            return Name(
                node.span, f"{base.name}_{label.name}", "", f"{base.typed or base.name}^{{{label.typed}}}"
            )
        if isinstance(node, Operation) and node.op == "*":
            factors = list(self._joined(list(node.args), bound))
            node = replace(node, args=tuple(factors)) if factors[1:] else factors[0]
        return mapped(node, bound, self.formula)

    def _is_member(self, form: _Form, node: Expression, bound: Bound) -> bool:
        """Beside `e^n`, `e^{L T}` is still an exponential."""
        (stem, lower, rest, _), index = form.shape, form.upper[0]
        is_euler = stem == "e" and not lower
        is_raised_function = stem in self._functions and not lower and form.shape not in self._own
        if is_raised_function and (not is_euler or self._counts(index, bound)):
            raise self._on_a_function(form, node)
        may_be_power = rest == _RAISED and isinstance(index, Number) and not _is_start(form)
        if may_be_power and self._counts(index, bound) and (is_euler or (stem, lower) in self._alone):
            message = f"this has two readings: a power, or a member of `{self._names[form.shape]}`"
            raise InputError(node.span, message, "give the sequence another letter")
        moves = not is_euler and any(self._counts(name, bound) for name in mentions(index))
        return rest != _RAISED or self._counts(index, bound) or moves

    def _on_a_function(self, form: _Form, node: Expression) -> InputError:
        f, own = typed_text(form.head), self._names[form.shape]
        one = "a power" if form.shape.rest == _RAISED else "a derivative"
        message = f"this has two readings: {one} of the function `{f}`, or a member of a sequence of its own"
        hint = f"write the argument of `{f}` for the first, or declare `real {own}` for the second"
        return InputError(node.span, message, hint).offering(added(self._start, f"real {own}"))

    def _joined(self, factors: list[Expression], bound: Bound) -> Iterator[Expression]:
        r"""`E\|x\|^2`, `V^\pi(s)` and `f_{t+1}(x)` are one term each, if E, V and f are nothing else."""
        while factors:
            first = factors.pop(0)
            base = _base(first)
            head = base.head if isinstance(base, Indexed) else base
            if factors and (call := self._raised_call(first, factors[0])):
                yield call
                del factors[0]
                continue
            if not factors or not _joins(first, factors[0]) or not isinstance(head, Name):
                yield first
                continue
            stems = {(stem, len(lower)) for stem, lower in self._stems(base, bound)}
            is_taken = head is base and head.name in self.scope.names
            joined = (
                None
                if is_taken or not stems or stems & (self._alone | self._declared | self._lets)
                else self._term(first, factors[0], bound)
            )
            yield joined or first
            del factors[: bool(joined)]

    def _raised_call(self, first: Expression, second: Expression) -> Expression | None:
        """`f^2(t)` is the square of `f(t)`, and `f^{(2)}(t)` is `f''(t)`, if the block has that function."""
        f, group = _base(first), _base(second)
        if not (_is(first, "^") and isinstance(f, Name) and _is(group, "group")) or is_exponential(first):
            return None
        is_function = f.name.replace("_prime", "") in self._called and f.name not in self.scope.names
        if not is_function or f.owner or not touches(first.span, group.span):
            return None
        exponent, argument = _inside(children(first)[1]), _inside(group)
        order, span = _inside(exponent), between(first.span, group.span)
        count = int(order.value) if isinstance(order, Number) and order.value.denominator == 1 else 0
        if order is not exponent and 0 < count <= _MOST_PRIMES:
            f = Name(first.span, f.name + "_prime" * count, "", typed_text(f) + "'" * count)
        elif order is not exponent or not (count > 1 or self._is_a_parameter(order)):
            return None
        if group is not second or not typed_text(argument):
            message = f"this has two readings: `{typed_text(f)}` at that argument, or a product"
            raise InputError(span, message, f"write the argument first, as in `{typed_text(f)}(t)^2`")
        call = Apply(span, f, (argument,), f"{typed_text(f)}({typed_text(argument)})")
        return Operation(span, "^", (call, exponent)) if order is exponent else call

    def _is_a_parameter(self, node: Expression) -> bool:
        symbol = self.scope.names.get(node.name) if isinstance(node, Name) else None
        return bool(symbol and symbol.role == "param" and not self._may_count_steps(symbol.name))

    def _term(self, first: Expression, second: Expression, bound: Bound) -> Expression | None:
        inner = _base(second)
        if isinstance(inner, NamedTerm):
            text = typed_text(second)
            return NamedTerm(between(first.span, second.span), f"{typed_text(first)}{text}") if text else None
        span, argument = between(first.span, inner.span), _inside(inner)
        term: Expression = NamedTerm(span, f"{typed_text(first)}({typed_text(argument)})")
        if isinstance(first, Indexed):
            shape = _Shape(first.head.name, len(first.args), _CALLED, 1)
            if shape in self._names and self._are_indices((argument,), bound):
                term = self._member(term, shape, (*first.args, argument))
        if not typed_text(first) or inner is second:
            return term if typed_text(first) else None
        assert isinstance(second, Operation)
        return Operation(between(span, second.span), "^", (term, second.args[1]))


def may_be_scripted(node: Expression, bound: Bound, scope: Scope) -> bool:
    """A quick test, which most blocks fail at every node."""
    base = _base(node)
    if isinstance(node, Indexed) or _label(node) or _is_bracketed_index(node, bound):
        return True
    if not isinstance(base, Name) or (base is node and base.name not in MEAN_LETTERS):
        return isinstance(base, Indexed)
    symbol = scope.names.get(base.name)
    return (not symbol or symbol.role in QUANTITY_ROLES) and ("_" in base.name or not isinstance(node, Apply))


def beside_an_unknown(node: Expression, scope: Scope, bound: Bound) -> Iterator[Expression]:
    """The factors of a product or a quotient in which another factor is more than a formula."""

    def is_formula(factor: Expression) -> bool:
        symbols = (scope.names.get(n.name) for n in mentions(factor) if n.name not in bound)
        has_term = any(isinstance(part, NamedTerm) for part in descendants(factor))
        return not has_term and all(symbol and symbol.role not in QUANTITY_ROLES for symbol in symbols)

    factors = node.args if isinstance(node, Operation) and node.op in ("*", "/") else ()
    return (own for own in factors if not all(is_formula(other) for other in factors if other is not own))


def _stem(name: str) -> _Stem:
    """Of a declared name: `u_j` stands for a sequence."""
    stem, *labels = name.split("_")
    return (stem, len(labels)) if IMPLICIT_INDICES.union("t").issuperset(labels) else (name, 0)


def _declared_stem(item: Name | Apply | Indexed) -> _Stem:
    return _stem(item.name) if isinstance(item, Name) else (item.head.name, len(item.args))


def _holds(parts: Iterable[Atom], bound: Bound) -> bool:
    return any((atom.hides or atom.name) in bound for atom in parts)


def _indices(line: tree.Assert) -> Bound:
    return tuple(each.index.name for each in line.ranges)


def _runs(node: Expression, bound: Bound) -> bool:
    return any(name.name in bound for name in mentions(node))


def _is(node: Expression, op: str) -> bool:
    return isinstance(node, Operation) and node.op == op


def _inside(node: Expression) -> Expression:
    return node.args[0] if isinstance(node, Operation) and node.op == "group" else node


def _base(node: Expression) -> Expression:
    if isinstance(node, Apply):
        return node.head
    return node.args[0] if isinstance(node, Operation) and node.op == "^" else node


def _is_start(form: _Form) -> bool:
    """No one writes a power 0 or 1."""
    return isinstance(form.upper[0], Number) and form.upper[0].value in (0, 1)


def is_exponential(node: Expression) -> bool:
    base = _base(node)
    return _is(node, "^") and isinstance(base, Name) and base.name == "e"


def may_be_an_error(node: Expression) -> bool:
    """`e^n` as a whole argument, or between bars, is seldom an exponential."""
    if not isinstance(node, Operation) or not is_exponential(node):
        return False
    index = _inside(_inside(node.args[1]))
    index = index.args[0] if isinstance(index, Operation) and index.op in ("+", "-") else index
    return typed_text(index) in ("0", "1", *IMPLICIT_INDICES, *LAST_INDICES - {"T"})


def _is_bracketed_index(node: Expression, bound: Bound) -> bool:
    r"""As in `\eta^{(k)}`."""
    exponent = node.args[1] if isinstance(node, Operation) and node.op == "^" else node
    index = _inside(_inside(exponent))
    return (
        index is not _inside(exponent)
        and exponent is not node
        and isinstance(index, Name)
        and index.name in bound
    )


def _label(node: Expression) -> Name | None:
    r"""An upright word in a superscript: `C^{\mathrm{stab}}` is `C_stab`, unless stab is a name."""
    if isinstance(node, Operation) and node.op == "^" and isinstance(node.args[0], Name):
        label = _inside(node.args[1])
        if (
            isinstance(label, Name)
            and label.name[1:]
            and pattern(r"\\(math[rs]|text)|\{\\rm").match(label.typed)
        ):
            return None if node.args[0].owner else label
    return None


def _joins(first: Expression, second: Expression) -> bool:
    """Whether it is a mean's letter before a named term, or a script before one name in brackets."""
    inner = _base(second) if not isinstance(second, Apply) else second
    if isinstance(inner, NamedTerm):
        return isinstance(first, Name) and first.name in MEAN_LETTERS and not inner.fault
    is_argument = _is(inner, "group") and isinstance(_inside(inner), Name | Indexed | Number)
    is_scripted = (_is(first, "^") and not is_exponential(first)) or isinstance(first, Indexed)
    return is_argument and is_scripted and touches(first.span, inner.span)


def typed_text(node: Expression) -> str:
    """Its text, if it is simple enough to be rebuilt."""
    if isinstance(node, Name):
        return node.typed or node.name
    if isinstance(node, Number):
        return str(node.value)
    if not isinstance(node, Operation):
        return getattr(node, "text", "")
    args = [typed_text(_inside(arg) if node.op == "^" and arg is node.args[1] else arg) for arg in node.args]
    if not all(args) or node.op not in ("+", "-", "^", "group"):
        return ""
    raised = "{}^{}" if len(args[-1]) == 1 else "{}^{{{}}}"
    return {"^": raised, "group": "({})"}.get(node.op, node.op.join(["{}"] * len(args))).format(*args)
