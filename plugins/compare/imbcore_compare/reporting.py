"""A comparison as a report takes it."""

from collections.abc import Mapping

import attrs
from sklearn.base import clone

import imbcore
from imbcore.pipeline import Experiment, cross_calibrated
from imbcore_commands import Run, Tested
from imbcore_compare import tables
from imbcore_compare.comparison import Comparison
from imbcore_tables import Problem


def as_run(
    comparison: Comparison, document: tables.Document, problems: Mapping[str, Problem], group_copies: bool, seed: int
) -> Run:
    models = {method.name: method.model for method in comparison.methods}
    tested = [
        Tested(method=method, problem=problem, model=models[method], evaluation=evaluation)
        for name, problem in problems.items()
        for method in comparison.ranks
        if (evaluation := comparison.evaluation(name, method))
    ]
    if len(problems) == 1 and tested:
        tested[0] = _with_a_model(tested[0], comparison, group_copies, seed)
    tested = [attrs.evolve(it, evaluation=cross_calibrated(it.evaluation)) for it in tested]
    return Run(document=document, tested=tested, tables=comparison.tables())


def _with_a_model(leader: Tested, comparison: Comparison, group_copies: bool, seed: int) -> Tested:
    """No cell keeps its model, so the leader's last fold is run again, for the page to show what drives it."""
    problem, folds, [splits] = leader.problem, leader.evaluation.folds, comparison.folds.values()
    model = clone(leader.model).set_params(
        keep="all",
        text=problem.declared_text,
        tune_for=comparison.measures[comparison.metric],
        group_copies=group_copies,
    )
    data = model.dataset(problem.X, problem.y, problem.weights, problem.blocks, problem.times)
    has_probabilities = folds[-1].outcome.probabilities is not None
    experiment = Experiment.of(data, comparison.measures, problem.positive, has_probabilities, random_state=seed)
    last = attrs.evolve(experiment, keeps_models=True).run(experiment.prepared(model), len(splits) - 1, splits[-1])
    folds = [*folds[:-1], attrs.evolve(folds[-1], model=last.model)]
    return attrs.evolve(leader, model=model, evaluation=imbcore.Evaluation(folds, data, measures=comparison.measures))
