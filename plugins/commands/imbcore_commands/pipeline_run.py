"""The steps of `imbcore pipeline`."""

import contextlib
from collections.abc import Iterator

import numpy as np

from imbcore import Evaluation, ImbcoreError, Pipeline, evaluate, hookimpl, register, save, unregister
from imbcore.cli.terminal import progress, show, show_json, tell
from imbcore.pipeline import DEFAULT_METRICS, EXPLAINED_METRIC, named_metrics
from imbcore_commands import results
from imbcore_commands.held_out_file import with_test_rows
from imbcore_commands.prediction_columns import write_held_out
from imbcore_commands.reports import Run, Tested, report_for
from imbcore_commands.request import Request
from imbcore_tables import (
    Problem,
    ReadOptions,
    Roles,
    TableFile,
    check_outputs,
    digits_problem,
    read_problem,
    show_problem,
    writable_format,
)


def run(model: Pipeline, source: str | None, reading: ReadOptions, roles: Roles, request: Request) -> None:
    model.validate()
    metrics = list(named_metrics(request.metric or [*DEFAULT_METRICS, *filter(None, [model.optimise])]))
    _check(request, source, roles)
    problem = (
        digits_problem(reading, roles)
        if source is None
        else read_problem(TableFile(source, reading), roles, with_synthetic_rows=bool(request.test))
    )
    model.set_params(positive=problem.positive, text=problem.declared_text)
    if not request.as_json:
        show_problem(problem)
        show(f"Method    {model.method}")
    tested = with_test_rows(problem, TableFile(request.test, reading), model) if request.test else problem
    evaluation = _evaluate(model, problem, tested, metrics, request)
    document = {"data": problem.summary(), **results.as_document(evaluation, problem.times, model)}
    if request.as_json:
        show_json(document)
    else:
        protocol = _protocol(evaluation, problem, request)
        results.show_evaluation(evaluation, document, protocol, request.repeats, bool(model.goals))
    if request.predictions:
        write_held_out(evaluation, tested, request.predictions)
        tell(f"Wrote the held-out predictions to {request.predictions}.")
    if request.report:
        entry = Tested(method=model.method, problem=tested, model=model, evaluation=evaluation)
        report_for(request.report).write(Run(document=document, tested=[entry]), request.report)
        tell(f"Wrote the report to {request.report}.")
    if request.save:
        with progress("models"):
            model.fit(problem.table, problem.y, problem.weights, problem.blocks, problem.times)
        save(model, request.save)
        cut = f" It flags a probability above {model.threshold_:.3f}." if len(model.classes_) == 2 else ""
        tell(" ".join([f"Saved a model of all {problem.X.height:,} rows to {request.save}.{cut}", *model.choices()]))


def _check(request: Request, source: str | None, roles: Roles) -> None:
    if request.test and (request.cv or request.repeats > 1 or roles.time):
        raise ImbcoreError("--test takes the place of folds. Leave out --cv, --repeats and --time.")
    check_outputs([request.predictions, request.save, request.report], [source, request.test])
    if request.predictions:
        writable_format(request.predictions)
    if request.report:
        report_for(request.report)


def _evaluate(model: Pipeline, problem: Problem, tested: Problem, metrics: list[str], request: Request) -> Evaluation:
    given = [np.split(np.arange(tested.X.height), [problem.X.height])]
    with _folds_counted():
        return evaluate(
            model,
            tested.X,
            tested.y,
            cv=given if request.test else request.cv or 5,
            repeats=request.repeats,
            metrics=metrics,
            sample_weight=tested.weights,
            groups=tested.blocks,
            times=tested.times,
            probabilities=bool(request.predictions or request.report),
            explain=bool(request.explain or request.report)
            and (request.metric[0] if request.metric else EXPLAINED_METRIC),
            random_state=model.random_state,
            name=problem.name,
        )


@contextlib.contextmanager
def _folds_counted() -> Iterator[None]:
    with progress("folds") as advance:

        class FoldCounter:
            @hookimpl
            def imbcore_fold_finished(self, total: int) -> None:
                advance(total)

        register(FoldCounter)
        try:
            yield
        finally:
            unregister(FoldCounter)


def _protocol(evaluation: Evaluation, problem: Problem, request: Request) -> str:
    if request.test:
        return f"the {len(evaluation.test_rows):,} rows of {request.test}"
    kind = "stratified folds" if problem.times is None else "periods, each after training on its past"
    protocol = f"{len(evaluation.folds)} {kind}"
    if request.repeats > 1:
        protocol += f" ({request.repeats} repeats)"
    return protocol if problem.blocks is None else f"{protocol}, by group"
