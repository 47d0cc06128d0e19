"""The steps of `imbcore pipeline`."""

import contextlib
from collections.abc import Iterator

import attrs
import numpy as np

from imbcore import Evaluation, ImbcoreError, Pipeline, evaluate, hookimpl, register, save, unregister
from imbcore.cli.terminal import progress, show, show_json, tell
from imbcore.errors import listing
from imbcore.pipeline import DEFAULT_METRICS, EXPLAINED_METRIC, cross_calibrated, named_metrics
from imbcore_commands import results
from imbcore_commands.amounts import column_or_amount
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
    if source is None:
        if model.monotone or model.value or request.by:
            raise ImbcoreError("Options about columns and files need a DATA file. Name one.")
        problem = digits_problem(reading, roles)
    else:
        problem, request = _read(model, TableFile(source, reading), roles, request)
    model.set_params(positive=problem.positive, text=problem.declared_text)
    if not request.as_json:
        show_problem(problem)
        show(f"Method    {model.method}")
    tested = with_test_rows(problem, TableFile(request.test, reading), model) if request.test else problem
    evaluation = _evaluate(model, problem, tested, metrics, request)
    document = {"data": problem.summary(), **results.as_document(evaluation, problem.times, model)}
    has_tables = bool(evaluation.folds[0].model.tables()) if evaluation.folds[0].model else False
    if has_tables:  # A fold's table is of some of the rows, and would not be the saved model's.
        _fit(model, problem)
        document["tables"] = [{"title": title, "header": it[0], "rows": it[1]} for title, it in model.tables().items()]
    if request.as_json:
        show_json(document)
    else:
        protocol = _protocol(evaluation, problem, request)
        results.show_evaluation(evaluation, document, protocol, request.repeats, bool(model.goals))
    if request.predictions:
        write_held_out(evaluation, tested, request.predictions)
        tell(f"Wrote the held-out predictions to {request.predictions}.")
    if request.report:
        entry = Tested(method=model.method, problem=tested, model=model, evaluation=cross_calibrated(evaluation))
        report_for(request.report).write(Run(document=document, tested=[entry]), request.report)
        tell(f"Wrote the report to {request.report}.")
    if request.save:
        if not has_tables:
            _fit(model, problem)
        save(model, request.save)
        cut = f" It flags a probability above {model.threshold_:.3f}." if hasattr(model, "threshold_") else ""
        tell(" ".join([f"Saved a model of all {problem.X.height:,} rows to {request.save}.{cut}", *model.choices()]))


def _read(model: Pipeline, file: TableFile, roles: Roles, request: Request) -> tuple[Problem, Request]:
    """The columns that options name get the file's own spelling, in the model too."""
    value = None if model.value is None else column_or_amount(model.value, file)
    monotone = {file.find([name])[0]: sign for name, sign in (model.monotone or {}).items()}
    needed, by = [*monotone, *([value] if isinstance(value, str) else [])], list(dict.fromkeys(file.find(request.by)))
    problem = read_problem(file, attrs.evolve(roles, keep=[*roles.keep, *needed]), bool(request.test), also=by)
    if absent := [repr(name) for name in needed if name not in problem.X]:
        raise ImbcoreError(
            f"--value and --monotone name features, but {listing(absent)} has another use or is dropped."
        )
    model.set_params(value=value, monotone=monotone or None, capacity=model.capacity_share(problem.X.height))
    return problem, attrs.evolve(request, by=by)


def _fit(model: Pipeline, problem: Problem) -> None:
    with progress("models"):
        model.fit(problem.table, problem.y, problem.weights, problem.blocks, problem.times)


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
    has_like_folds = not request.test and tested.times is None  # Then a report calibrates each on the others.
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
            probabilities=bool(request.predictions or (request.report and not has_like_folds)),
            by={name: (tested.X if name in tested.X else tested.others)[name] for name in request.by},
            keep_models=True,
            explain=request.explain and (request.metric[0] if request.metric else EXPLAINED_METRIC),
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
