"""A comparison as a report takes it."""

from collections.abc import Mapping

import attrs
from sklearn.base import clone

import imbcore
from imbcore.pipeline import Experiment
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
    if len(problems) > 1:
        return Run(document=document, tested=tested, tables=[tables.summary(document), tables.by_data_set(document)])
    if tested:  # Importances cost a prediction per column, so only the leader is run again for them.
        tested[0] = _with_importances(tested[0], comparison, group_copies, seed)
    return Run(document=document, tested=tested, tables=[tables.summary(document)])


def _with_importances(leader: Tested, comparison: Comparison, group_copies: bool, seed: int) -> Tested:
    """On the same folds, and with the same times, so that the page agrees with the table."""
    problem, [splits] = leader.problem, comparison.folds.values()
    model = clone(leader.model).set_params(
        keep="all", tune_for=comparison.measures[comparison.metric], group_copies=group_copies
    )
    data = model.dataset(problem.X, problem.y, problem.weights, problem.blocks, problem.times)
    experiment = Experiment.of(
        data, comparison.measures, problem.positive, probabilities=True, explain=True, random_state=seed
    )
    prepared = experiment.prepared(model)
    folds = imbcore.parallel_map(lambda index: experiment.run(prepared, index, splits[index]), range(len(splits)))
    return attrs.evolve(leader, model=model, evaluation=imbcore.Evaluation(folds))
