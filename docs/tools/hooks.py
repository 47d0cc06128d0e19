"""MkDocs hooks: the pages that live outside docs/, and the reference, which is generated from the declarations."""

import inspect
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import reference
from matplotlib.figure import Figure
from mkdocs.structure.files import File

import imbcore
from imbcore.cli import main
from imbcore.registry import COMPONENT_KINDS
from imbcore_report import plots

ROOT = Path(__file__).parents[2]
READMES = [path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob("plugins/*/README.md"))]
REFERENCE = [f"reference/{name}.md" for name in ("commands", *(f"{kind}s" for kind in COMPONENT_KINDS))]
API = [{name.replace("-", " ").capitalize(): f"reference/{name}.md"} for name in reference.PAGES]


def on_config(config):
    config.nav += [{"Reference": REFERENCE}, {"Python reference": API}, {"Plugins": READMES}]


def on_files(files, config):
    pages = {
        name: (ROOT / name).read_text("utf-8") for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md", *READMES)
    }
    pages["reference/commands.md"] = "\n\n".join(["# Commands", *commands(main, "imbcore")])
    pages |= {f"reference/{name}.md": reference.page(modules) for name, modules in reference.PAGES.items()}
    for kind in COMPONENT_KINDS:
        pages[f"reference/{kind}s.md"] = "\n\n".join([f"# {kind.title()}s", *components(kind)])
    with warnings.catch_warnings(action="ignore"):
        for kind, draw in (("sampler", sampler_picture), ("selector", selector_picture)):
            pages |= {f"reference/{name}.png": as_png(draw(name)) for name in imbcore.names(kind)}
    for path, content in pages.items():
        files.append(File.generated(config, path, content=content))
    return files


def on_page_markdown(markdown, page, **_):
    """Links are written for the repository, whose docs/ is the site's root."""
    is_from_docs = page.file.generated_by is None
    return re.sub(r"\]\(\.\./", "](", markdown) if is_from_docs else re.sub(r"\]\(((?:\.\./)*)docs/", r"](\1", markdown)


def commands(group: click.Group, path: str) -> Iterator[str]:
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            context = click.Context(command, info_name=f"{path} {name}", terminal_width=100)
            yield f"## {path} {name}\n\n```text\n{command.get_help(context)}\n```"


def components(kind: str) -> Iterator[str]:
    for name in imbcore.names(kind):
        yield f"## {name}"
        yield from declaration(imbcore.components.locate(kind, name))
        if kind in ("sampler", "selector"):
            yield f"![What {name} does to two overlapping classes]({name}.png)"


def declaration(declared: type) -> Iterator[str]:
    yield reference.markdown(inspect.getdoc(declared))
    yield declared.citation
    yield reference.parameter_table(declared)


def example() -> tuple[np.ndarray, np.ndarray]:
    """A wide majority, with one clump of the minority at its edge and one inside it."""
    rng = np.random.default_rng(1)
    parts = rng.normal(0, 1.1, (420, 2)), rng.normal((2.6, 1.2), 0.6, (40, 2)), rng.normal((-1.2, 1.3), 0.35, (16, 2))
    return np.vstack(parts), np.repeat(["majority", "minority"], [420, 56])


def sampler_picture(name: str) -> Figure:
    return plots.resampling(name, *example())


def selector_picture(name: str) -> Figure:
    X, y = example()
    data = imbcore.Dataset(X, y)
    figure = Figure((9.4, 3.6), layout="constrained")
    targets = {"Weights before an over-sampler": {1: 420}, "Weights before an under-sampler": {0: 56}}
    for axes, (title, target) in zip(figure.subplots(1, 2), targets.items(), strict=True):
        weights = imbcore.selector(name).select(data, target, np.random.default_rng(0)).weights * (data.y == [*target])
        colours = np.array(["#0072b2", "#d55e00"])[data.y]
        axes.scatter(*X.T, 4, colours, linewidths=0)
        axes.scatter(*X.T, 60 * weights / max(weights.max(), 1e-9), colours, alpha=0.4, linewidths=0)
        axes.set(title=title, xticks=[], yticks=[])
    return figure


def as_png(figure: Figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=80)
    return picture.getvalue()
