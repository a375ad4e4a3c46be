"""The summary and the dependence view draw what `contributions` returns."""

import pytest

from benchmarks.common import friedman
from gbdt_core.explain.contribution_sample import ContributionSample
from gbdt_core.figures import contribution_figures, quick_marks
from tests.checks import heights_by_row, traces
from tests.conftest import train


def test_each_point_is_its_rows_value(model):
    output = model.loss.n_outputs - 1
    sample = ContributionSample.of(model, output)
    wanted = model.contributions(model.data.table, model.output_name(output) or None)
    wanted.index += 1
    for feature, name in enumerate(model.features):
        drawn = heights_by_row(contribution_figures.dependence(sample, feature, 3))
        assert drawn == pytest.approx(wanted[name].to_dict())
    assert sample.importance.to_dict() == pytest.approx(
        wanted[model.features].abs().mean().to_dict()
    )
    traces(figure := contribution_figures.summary(sample))
    targets, *others = figure["data"]
    places = list(zip(targets["x"], targets["y"], strict=True))
    for row, (x, y) in list(zip(targets["customdata"], places, strict=True))[::20]:
        assert x == pytest.approx(wanted.loc[row, sample.importance.index[round(y)]])
    dots = [*others, *map(quick_marks.as_trace, figure["layout"]["shapes"])]
    seen = [place for each in dots for place in zip(each["x"], each["y"], strict=True)]
    assert sorted(place for place in seen if place[0] is not None) == sorted(places)
    assert not sample.note


def test_they_say_what_they_sample():
    sample = ContributionSample.of(train(friedman(3000, 12)), keep=7)
    assert 7 in sample.rows and sample.note == "A sample of 1,000 of 3,000 rows."
    note = contribution_figures.summary_note(sample)
    assert note == "The top 10 of 12 features. A sample of 300 of 3,000 rows."
    assert len(heights_by_row(contribution_figures.summary(sample))) == 300
