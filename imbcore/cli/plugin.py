import keyword
import re
import string
import textwrap
from pathlib import Path

import click

from imbcore.cli.options import completing
from imbcore.cli.terminal import printable, show
from imbcore.errors import ImbcoreError, with_article
from imbcore.registry import API_VERSION, COMPONENT_KINDS, registry

TEMPLATES = Path(__file__).with_name("templates")
COMPANIONS = dict.fromkeys(COMPONENT_KINDS, "--learner logistic") | {
    "selector": "--sampler smote --learner logistic",
    "learner": "",
}
"""By kind, the other options with which to try a component."""


@click.group()
def plugin() -> None:
    """Start a plugin of your own, and check it."""


@plugin.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(COMPONENT_KINDS), required=True, help="What the plugin offers.")
def new(name: str, kind: str) -> None:
    """Write the folder imbcore-NAME: a working component with its entry point, a README and tests."""
    folder, package = Path(f"imbcore-{name}"), f"imbcore_{name.replace('-', '_')}"
    _check_name(name, package, folder)
    title = name.title().replace("-", "")
    usage = f"--{kind} {name} {COMPANIONS[kind]}".rstrip()
    words = {"name": name, "kind": kind, "package": package, "usage": usage, "api": API_VERSION}
    words["Class"] = title + kind.title() if keyword.iskeyword(title) else title
    files = {
        "pyproject.toml": ["pyproject.toml"],
        "README.md": ["README.md"],
        f"{package}/__init__.py": [f"{kind}.py"],
        f"tests/test_{package}.py": ["test.py", f"test_{kind}.py"],
    }
    for path, templates in files.items():
        text = "".join((TEMPLATES / f"{template}.in").read_text(encoding="utf-8") for template in templates)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(string.Template(text).substitute(words), encoding="utf-8")
    show(f"Wrote {folder}. Put your method in {folder / package / '__init__.py'}, then:")
    for command in (f"pip install -e ./{folder}", f"imbcore plugin check {name}", f"imbcore pipeline {usage}"):
        show(f"  {command}")


def _check_name(name: str, package: str, folder: Path) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise ImbcoreError(f"{name!r} cannot be a name. Use lower-case letters, digits and hyphens, as in my-method.")
    if kind := registry.kind_of(name):
        raise ImbcoreError(f"There is already {with_article(kind)} named {name!r}. Choose another name.")
    if package in registry.distributions.by_package:
        raise ImbcoreError(
            f"The package {package} is that of an installed plugin, which it would hide. Choose another name."
        )
    if folder.exists():
        raise ImbcoreError(f"{folder} exists already, and is left as it is. Move it, or choose another name.")


@plugin.command()
@click.argument("name", shell_complete=completing(*COMPONENT_KINDS))
def check(name: str) -> None:
    """Run the conformance checks on a component: a NAME, or FILE.py::CLASS."""
    from imbcore import testing

    if name.replace("-", "").isalnum():
        try:
            registry.require_kind(name)
        except ImbcoreError as error:
            raise ImbcoreError(
                f"{error} If it is yours, give it an entry point in the plugin's pyproject.toml and install the "
                f"plugin again, or name the class by its file, as in mine.py::Mine."
            ) from error
    cases, n_failed = testing.cases(name), 0
    for case in cases:
        try:
            case.run()
        except testing.CheckFailed as failure:
            n_failed += 1
            click.secho(f"FAILED  {case.name}", fg="red")
            click.echo(textwrap.indent(printable(failure, keep_lines=True), " " * 8))
            if case.is_basic:
                show("Mend this first. The other checks were not run.")
                raise click.exceptions.Exit(1) from failure
        else:
            show(f"ok      {case.name}")
    for exempt, reason in cases[0].component.exemptions.items():
        show(f"exempt  {exempt}: {reason}")
    show(f"{len(cases) - n_failed} passed, {n_failed} failed")
    if n_failed:
        raise click.exceptions.Exit(1)
