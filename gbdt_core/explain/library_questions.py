"""What people ask about XGBoost and LightGBM, answered with this model's numbers."""

from dataclasses import replace
from typing import NamedTuple

from gbdt_core.explain.receipts import Receipt
from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.rule_wording import describe, why_leaf
from gbdt_core.explain.split_summary import SplitSummary
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import Trainer
from gbdt_core.settings import Settings
from gbdt_core.wording.digits import number
from gbdt_core.wording.formulas import Number, Worked, work_out
from gbdt_core.wording.messages import _, sentences


class Answer(NamedTuple):
    question: str
    text: str
    lines: list[Worked]


def library_answers(trainer: Trainer, settings: Settings, output: int = 0) -> list[Answer]:
    """On the first tree. For the classic method, on the one that XGBoost's rules would grow.

    There are none for a loss that the libraries' rules do not cover.
    """
    settings = replace(settings, n_trees=1, patience=None)
    classic = trainer.fit(replace(settings, method="classic", max_leaves=settings.leaf_limit))
    model = trainer.fit(settings)
    if not model.method.uses_gain:
        settings = replace(settings, method="xgboost")
        if settings.rules.problem_with(type(model.loss)):
            return []
        model = trainer.fit(settings)
    # An opened model can have more outputs than ours on the same table.
    tree = _FirstTree(model, min(output, model.loss.n_outputs - 1))
    return [
        tree.dump(),
        tree.paper(),
        tree.scaled_leaves(),
        tree.prediction(),
        tree.folded_start(),
        tree.classic_choice(classic),
    ]


class _FirstTree:
    def __init__(self, model: Model, output: int) -> None:
        self._model, self._output, self._step = model, output, Round(model, 1, output)
        self._write, self._root = self._step.write, self._step.tree.root
        self._leaf = self._step.tree.leaves[0]
        self._stored = model.ensemble.rate * self._leaf.value
        self._best = SplitSummary(model, 1, 1, output, most=1).best

    def _gain_lines(self) -> list[Worked]:
        if self._best is None:
            return []
        sides = self._step.sides(self._root, self._best.rule)
        return [sides[0].lines[-1], sides[1].lines[-1], self._step.total_line(sides)]

    def dump(self) -> Answer:
        text = _(
            "Cover is H, the sum of h over a node's rows: {cover} at the root of {method}'s first "
            "tree. Gain is how much a split raises the similarity G² / (H + λ). A dumped leaf is "
            "−G / (H + λ) times the learning rate.",
            cover=number(self._root.cover),
            method=_(self._model.method.title),
        )
        lines = [*self._gain_lines(), *self._step.leaf_lines(self._leaf)[-2:]]
        return Answer(_("What are gain, cover and leaf in a dump?"), text, lines)

    def paper(self) -> Answer:
        text = _(
            "The paper halves the gain and subtracts γ. The program does neither: it prints the "
            "whole gain and compares that with γ, so its γ is twice the paper's."
        )
        lines = []
        if self._best:
            gain, least = self._best.merit, self._model.settings.min_gain or 0.0
            formula = Number(gain, _("gain")) / Number(2) - Number(least, "γ") / Number(2)
            name = _("the paper's gain at the root")
            lines.append(work_out(name, formula, (gain - least) / 2, self._write.long_loss))
        return Answer(_("Why is the gain twice the paper's, and where is γ?"), text, lines)

    def scaled_leaves(self) -> Answer:
        model, leaf = self._model, self._leaf
        text = _(
            "Stored leaves are already multiplied by the learning rate. Divide by it first. "
            "Unless a leaf is capped, its similarity is then its value² × (H + λ)."
        )
        value = Number(self._stored, _("stored leaf")) / Number(
            model.ensemble.rate, _("learning rate")
        )
        l2 = model.settings.l2 or 0.0
        formula = value.squared() * (Number(leaf.cover, "H") + Number(l2, "λ"))
        name = _("similarity of leaf {number}", number=leaf.number)
        similarity = leaf.value**2 * (leaf.cover + l2)
        line = work_out(name, formula, similarity, self._write.long, self._write.long_loss)
        return Answer(_("Why can I not get the gain back from the leaves?"), text, [line])

    def prediction(self) -> Answer:
        model, row = self._model, int(self._step.rows_of(self._leaf)[0])
        text = _(
            "The leaves are added to the start f_0, which XGBoost's dump leaves out. For classes, "
            "that sum is a score, which is then turned into a probability. "
            "This is row {row} after one round.",
            row=model.data.rows[row] + 1,
        )
        lines = Receipt(model, model.data.values[:, row], self._output).lines()
        return Answer(_("Why do the leaves not add up to the prediction?"), text, lines)

    def folded_start(self) -> Answer:
        model = self._model
        start = float(model.ensemble.start[self._output])
        text = _(
            "LightGBM stores no start. It adds f_0 to every leaf of the first tree, so those are "
            "whole scores and all later leaves are small corrections."
        )
        step = Number(model.ensemble.rate, _("learning rate")) * Number(
            self._leaf.value, _("leaf value")
        )
        name = _("leaf {number} with the start", number=self._leaf.number)
        line = work_out(name, Number(start, "f_0") + step, start + self._stored, self._write.long)
        return Answer(_("Why is LightGBM's first tree so different?"), text, [line])

    def classic_choice(self, classic: Model) -> Answer:
        rules = _(
            "Classic boosting counts each row as 1 and has no λ; it takes the least squared "
            "distance of residuals from their side's mean. With h = 1 and λ = 0, the largest gain "
            "is the very same split."
        )
        choices = [self._root_choice(model) for model in (classic, self._model)]
        question = _("How does classic boosting choose splits differently from XGBoost?")
        return Answer(question, sentences(rules, *choices), self._gain_lines()[-1:])

    def _root_choice(self, model: Model) -> str:
        root, title = model.tree(1, self._output).root, _(model.method.title)
        if root.is_leaf:
            return _("{method}: {reason}", method=title, reason=why_leaf(model, root))
        return _(
            "{method} splits the root at {rule}, which gains {gain}.",
            method=title,
            rule=describe(model, root.rule),
            gain=self._write.loss(root.gain),
        )
