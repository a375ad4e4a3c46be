"""The questions on a round's root: one candidate, the best one, and whether it passes γ."""

import numpy as np

from gbdt_core.explain.round_arithmetic import Round
from gbdt_core.explain.rule_wording import describe
from gbdt_core.explain.split_summary import Candidate, SplitSummary
from gbdt_core.practice import slips
from gbdt_core.practice.questions import (
    ChoiceQuestion,
    NumberQuestion,
    Question,
    Topic,
    round_up,
    tolerance_for,
    tolerance_of,
)
from gbdt_core.wording.digits import number
from gbdt_core.wording.formulas import Number, work_out
from gbdt_core.wording.messages import N_, _


def split_questions(step: Round, seed: int) -> list[Question]:
    summary = SplitSummary(step.model, step.number, 1, step.output, most=200)
    if summary.best is None or not (summary.winner or step.model.method.uses_gain):
        return []
    in_table_order = sorted(summary.candidates, key=lambda each: each.place)
    candidates = [each for each in in_table_order if each.is_allowed]
    losers = [each for each in candidates if not each.is_best] or candidates
    questions = [_one_candidate(step, losers[seed % len(losers)])]
    if summary.winner:
        questions.append(_best_split(step, summary.winner, candidates))
    if least_gain := step.model.settings.min_gain:
        questions.append(_against_least_gain(step, summary.best, least_gain))
    return questions


def _tolerance(step: Round, candidate: Candidate) -> float:
    """It covers how far the merit can move if the learner goes on with their rounded numbers."""
    slack, n_rows = tolerance_of(step.residuals) / 2, len(step.residuals)
    if step.model.method.uses_gain:
        # A similarity moves by 2 × value for each unit of G, and by value² for each unit of H.
        weighs = step.model.method.weighs_rows(step.model.loss)
        cover_slack = weighs * tolerance_of(step.terms.curvatures) / 2
        whole, carried = step.model.criterion.value(step.terms), 0.0
        for side in step.sides(step.tree.root, candidate.rule):
            moved = 2 * abs(side.mean - whole) * slack + abs(side.mean**2 - whole**2) * cover_slack
            carried += 1.1 * len(side.rows) * moved
    else:
        carried = 2 * slack * np.sqrt(n_rows * candidate.merit) + 4 * n_rows * slack**2
    return round_up(max(tolerance_for(abs(candidate.merit), 3), carried))


def _one_candidate(step: Round, candidate: Candidate) -> Question:
    if step.model.method.uses_gain:
        prompt = N_("What is the gain of the candidate {rule}?")
        hint = N_(
            "Rows that meet the rule go left. Add the two sides' similarities G² / (H + λ), "
            "and subtract that of all rows."
        )
    else:
        prompt = N_("What is the total loss of the candidate {rule}?")
        hint = N_(
            "Rows that meet the rule go left. On each side, add up (residual − that side's mean)²."
        )
    return NumberQuestion(
        Topic.CANDIDATE,
        _(prompt, rule=describe(step.model, candidate.rule)),
        _(hint),
        step.split_lines(step.tree.root, candidate.rule),
        [step.model.criterion.merit_name],
        np.array([candidate.merit]),
        _tolerance(step, candidate),
        slips.of_merits(step, [candidate.rule]),
    )


def _best_split(step: Round, winner: Candidate, candidates: list[Candidate]) -> Question:
    criterion = step.model.criterion
    if step.model.method.uses_gain:
        hint = N_("The largest gain wins. Look for the cut that keeps similar g together.")
        otherwise = N_("Not yet: another split has a larger gain.")
    else:
        hint = N_(
            "The smallest total loss wins. Look for the cut that keeps similar residuals together."
        )
        otherwise = N_("Not yet: another split has a smaller total loss.")
    options = np.array([describe(step.model, each.rule) for each in candidates], object)

    def winners(merits: np.ndarray) -> list[str]:
        best = merits[criterion.ranks(merits).argmin()]
        return options[criterion.ties(best, merits, step.terms)].tolist()

    wrong = slips.of_merits(step, [each.rule for each in candidates])
    return ChoiceQuestion(
        Topic.BEST_SPLIT,
        _("Which candidate is the best split of the root?"),
        _(hint),
        step.split_lines(step.tree.root, winner.rule),
        options.tolist(),
        options[[each.is_best for each in candidates]].tolist(),
        _(otherwise),
        [(slip, winners(merits)) for slip, merits in wrong],
    )


def _against_least_gain(step: Round, best: Candidate, least_gain: float) -> Question:
    name, margin = _("gain − γ"), best.merit - least_gain
    formula = Number(best.merit, _("gain")) - Number(least_gain, "γ")
    return NumberQuestion(
        Topic.LEAST_GAIN,
        _(
            "With γ = {gamma}, what is gain − γ for the root's best candidate?",
            gamma=number(least_gain),
        ),
        _("If it is negative, the split is pruned, unless a split under it stays.")
        if step.model.method.prunes
        else _("The split is made only if it is positive."),
        [
            *step.split_lines(step.tree.root, best.rule),
            work_out(name, formula, margin, step.write.long_loss),
        ],
        [name],
        np.array([margin]),
        _tolerance(step, best),
        [(slip, gain - least_gain) for slip, gain in slips.of_merits(step, [best.rule])],
    )
