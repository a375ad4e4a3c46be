"""Where do the methods part? The first step at which two models of one table differ, and why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gbdt_core.engine.methods import METHODS
from gbdt_core.explain.round_arithmetic import Round, start_line
from gbdt_core.explain.rule_wording import describe, leaf_name, why_leaf
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.model.tree_nodes import Node
from gbdt_core.settings import Settings
from gbdt_core.wording.digits import number, significant
from gbdt_core.wording.messages import N_, _, sentences

_ROUNDING = 1e-9


class Difference(NamedTuple):
    step: str  # Such as "tree 1, leaf 2".
    ours: str
    theirs: str
    reason: str
    tree: int = 0  # 0 is the start.
    output: int = 0
    node: int = 1


@dataclass(frozen=True)
class Parting:
    """Between the model's method and another."""

    ours: str  # The two methods' titles.
    theirs: str
    # The first. Starts differ only by a shift that changes nothing, so the next comes with it.
    differences: tuple[Difference, ...] = ()
    problem: str = ""  # Why the other cannot be trained, if so.

    @property
    def sentence(self) -> str:
        names = {"first": self.ours, "second": self.theirs}
        if not self.differences:
            message = N_("{first} and {second} give every training row the same values here.")
            return self.problem or _(message, **names)
        messages = (
            N_("{first} and {second} part at {step}: {ours} against {theirs}. {reason}"),
            N_("Next they part at {step}: {ours} against {theirs}. {reason}"),
        )
        pairs = zip(messages, self.differences, strict=False)
        return sentences(*(_(message, **found._asdict(), **names) for message, found in pairs))


@dataclass(frozen=True)
class Comparison:
    model: Model
    partings: list[Parting]  # One for each other method.
    curves: dict[str, np.ndarray]  # By method's title: the watched loss after each round.


def compare_methods(
    trainer: Trainer, settings: Settings, on_round: Callable[[int], None] | None = None
) -> Comparison:
    """`settings` are as chosen: what they leave open, each method fills in for itself."""
    model = trainer.fit(settings, on_round)
    own, partings, curves = _(model.method.title), [], {}
    for method in METHODS.values():
        title = _(method.title)
        if method is model.method:
            curves[title] = model.fit.watched_losses
        elif problem := method.problem_with(type(model.loss)):
            partings.append(Parting(own, title, problem=problem))
        else:
            # Without a depth, the other method needs the same limit on leaves.
            leaves = settings.max_leaves if settings.max_depth else settings.leaf_limit
            other = trainer.fit(replace(settings, method=method.name, max_leaves=leaves), on_round)
            partings.append(
                Parting(
                    own,
                    title,
                    (*islice(_starts(model, other), 1), *islice(_trees(model, other), 1)),
                )
            )
            curves[title] = other.fit.watched_losses
    return Comparison(model, partings, curves)


def _starts(model: Model, other: Model) -> Iterator[Difference]:
    for output in range(model.loss.n_outputs):
        starts = float(model.ensemble.start[output]), float(other.ensemble.start[output])
        if not np.isclose(*starts, _ROUNDING, _ROUNDING):
            reason = _(
                "One starts from {ours}, and the other from {theirs}. "
                "The probabilities are the same.",
                ours=start_line(model, output).symbols,
                theirs=start_line(other, output).symbols,
            )
            yield Difference("f_0", *_told_apart(*starts), reason, output=output)


def _trees(model: Model, other: Model) -> Iterator[Difference]:
    """In the order of the algorithm's steps. Only the first means anything."""
    for tree in range(1, min(model.n_trees, other.n_trees) + 1):
        for output in range(model.loss.n_outputs):
            yield from _Trees(model, other, tree, output).differences()


def _told_apart(first: float, second: float) -> tuple[str, str]:
    if number(first) == number(second):
        return significant(first, 11), significant(second, 11)
    return number(first), number(second)


class _Trees:
    """The same tree of two models that have agreed so far."""

    def __init__(self, model: Model, other: Model, tree: int, output: int) -> None:
        self._models, self._tree, self._output = (model, other), tree, output

    def differences(self) -> Iterator[Difference]:
        pairs = [tuple(each.tree(self._tree, self._output).root for each in self._models)]
        for pair in pairs:
            if not self._split_alike(*pair):
                yield self._at_split(pair)
                return
            pairs.extend(zip(*(node.children for node in pair), strict=True))
        noise = 100 * self._models[0].notation.noise
        for pair in pairs:
            if pair[0].is_leaf and not np.isclose(pair[0].value, pair[1].value, _ROUNDING, noise):
                yield self._at_leaf(pair)

    @staticmethod
    def _split_alike(ours: Node, theirs: Node) -> bool:
        """They divide the node's rows alike, wherever in the gap the threshold is written."""

        def division(node: Node) -> tuple[Any, ...]:
            if node.is_leaf:
                return ()
            rule = node.rule
            return rule.feature, rule.left_codes, rule.blanks_left, node.children[0].n_rows

        return division(ours) == division(theirs)

    def _found(self, node: Node, place: str, texts: tuple[str, ...], reason: str) -> Difference:
        model = self._models[0]
        message = (
            N_("tree {tree} of class {name}, {place}")
            if model.loss.is_multiclass
            else N_("tree {tree}, {place}")
        )
        step = _(message, tree=self._tree, name=model.output_name(self._output), place=place)
        return Difference(step, texts[0], texts[1], reason, self._tree, self._output, node.number)

    def _at_split(self, pair: tuple[Node, ...]) -> Difference:
        both = list(zip(self._models, pair, strict=True))
        texts = tuple(
            _("no split")
            if node.is_leaf
            else _("{rule} (gain {gain})", rule=describe(model, node.rule), gain=number(node.gain))
            for model, node in both
        )
        stops = [
            _("{method}: {reason}", method=_(model.method.title), reason=why_leaf(model, node))
            for model, node in both
            if node.is_leaf
        ]
        reason = sentences(*stops) or self._why_another_split(pair)
        return self._found(pair[0], _("node {number}", number=pair[0].number), texts, reason)

    def _why_another_split(self, pair: tuple[Node, ...]) -> str:
        for model, node in zip(self._models, pair[::-1], strict=True):
            terms = model.fit.terms_before(self._tree, self._output)
            covers = np.array(
                [terms.of(model.fit.rows_of(self._tree, side)).cover for side in node.children]
            )
            if not model.criterion.has_enough(covers).all():
                return _(
                    "In {method}, the other split leaves a cover of {cover} on one side, "
                    "and the least cover is {least}.",
                    method=_(model.method.title),
                    cover=number(covers.min()),
                    least=number(model.settings.min_cover or 0),
                )
        return self._other_weights(pair) or _("The two splits are tied, up to rounding.")

    def _other_weights(self, pair: tuple[Node, ...]) -> str:
        l2s = [model.settings.l2 or 0.0 for model in self._models]
        covers = [node.cover for node in pair]
        reasons = []
        if l2s[0] != l2s[1]:
            message = N_("They add another λ to the cover: {ours} against {theirs}.")
            reasons.append(_(message, ours=number(l2s[0]), theirs=number(l2s[1])))
        if not np.isclose(covers[0], covers[1], _ROUNDING, 0):
            message = N_("They weigh the rows differently: the cover is {ours} against {theirs}.")
            ours, theirs = _told_apart(*covers)
            reasons.append(_(message, ours=ours, theirs=theirs))
        return sentences(*reasons)

    def _at_leaf(self, pair: tuple[Node, ...]) -> Difference:
        workings = []
        for model, leaf in zip(self._models, pair, strict=True):
            line = Round(model, self._tree, self._output).leaf_line(leaf)
            message = N_("{method} takes {symbols} = {numbers}.")
            title = _(model.method.title)
            workings.append(_(message, method=title, symbols=line.symbols, numbers=line.numbers))
        texts = _told_apart(pair[0].value, pair[1].value)
        return self._found(pair[0], leaf_name(pair[0]), texts, sentences(*workings))
