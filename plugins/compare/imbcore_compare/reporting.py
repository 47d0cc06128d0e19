"""A comparison as a report takes it."""

from collections.abc import Mapping

import attrs
from sklearn.base import clone

import imbcore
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
        tested[0] = _explained(tested[0], comparison, group_copies, seed)
    return Run(document=document, tested=tested, tables=[tables.summary(document)])


def _explained(leader: Tested, comparison: Comparison, group_copies: bool, seed: int) -> Tested:
    problem, [folds] = leader.problem, comparison.folds.values()
    model = clone(leader.model).set_params(keep="all", tune_for=comparison.measures[comparison.metric])
    evaluation = imbcore.evaluate(
        model,
        problem.X,
        problem.y,
        folds,
        metrics=comparison.measures,
        positive=problem.positive,
        sample_weight=problem.weights,
        groups=problem.groups,
        group_copies=group_copies,
        probabilities=True,
        explain=True,
        random_state=seed,
    )
    return attrs.evolve(leader, model=model, evaluation=evaluation)
