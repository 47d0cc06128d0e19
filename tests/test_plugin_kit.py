"""Plugins as their authors make them: scaffolded, built, and installed beside a wheel of imbcore."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
KINDS = ("sampler", "selector", "encoder", "learner", "metric")
USE = """
import glob, json, pytest, imbcore, imbcore_metrics, imbcore_sds
from imbcore.cli import main

def run(line):
    main(line.split(), standalone_mode=False)

with imbcore.jobs(2):  # Two threads import one bundled plugin at once.
    assert len(set(imbcore.parallel_map(lambda _: type(imbcore.learner("vote")), range(2)))) == 1
run("pipeline churn.csv --selector my-selector --sampler my-sampler --encoder my-encoder --learner my-learner --save m")
run("predict m churn.csv --output scored.csv")
run("compare churn.csv --method my-selector+my-sampler+my-learner --metric my-metric --cv 2 --repeats 1")
assert pytest.main(["-q", "-p", "no:cacheprovider", *glob.glob("imbcore-*")]) == 0
print(json.dumps([imbcore.__file__, imbcore_metrics.__file__, imbcore_sds.__file__, imbcore.names("sampler")]))
"""


def test_new_and_released_scaffolds_and_one_of_our_plugins_install_into_a_clean_environment(cli, churn_csv, tmp_path):
    for kind in KINDS:
        cli("plugin", "new", f"my-{kind}", "--kind", kind)
    for kind in ("sampler", "encoder"):
        assert len(Path(f"imbcore-my-{kind}/imbcore_my_{kind}/__init__.py").read_text().splitlines()) < 25
    with zipfile.ZipFile(ROOT / "tests/released/manual-0.1.0.zip") as released:
        released.extractall(members=[name for name in released.namelist() if name.startswith("imbcore-")])
    for project in (ROOT, ROOT / "plugins/metrics", *tmp_path.glob("imbcore-*")):
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path / "wheels"]
        subprocess.run(build, cwd=project, check=True, capture_output=True)
    venv.create("clean")
    python = shutil.which("python", path=os.pathsep.join(str(tmp_path / "clean" / it) for it in ("bin", "Scripts")))
    wheels = tmp_path.glob("wheels/*")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*install, *wheels], check=True, capture_output=True)
    # Third-party libraries are borrowed, to spare a download. Their .pth files are not read, so imbcore is not.
    [bundle] = tmp_path.glob("clean/**/imbcore_plugins.pth")
    bundle.write_text("\n".join(site.getsitepackages()))  # Nor does `pip install --target` need our own.

    ran = subprocess.run([python, "-c", USE], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    core, alone, bundled, samplers = json.loads(ran.stdout.splitlines()[-1])
    assert Path(core).parents[1] == Path(alone).parents[1] == bundle.parent
    assert Path(bundled).parents[1] == bundle.parent / "imbcore/_bundled"
    assert {"my-sampler", "released-sampler", "sds"} <= set(samplers)


@pytest.mark.parametrize(
    ("name", "message"), [("My Method", "cannot be a name"), ("smote", "already"), ("formats", "hide")]
)
def test_a_name_must_be_usable(cli, name, message):
    assert message in cli.error("plugin", "new", name, "--kind", "sampler")


def test_an_existing_folder_is_left_alone(cli):
    cli("plugin", "new", "mine", "--kind", "metric")
    assert "exists already" in cli.error("plugin", "new", "mine", "--kind", "sampler")


def test_check_says_what_was_expected_and_how_to_mend_it(cli):
    cli("plugin", "new", "mine", "--kind", "metric")
    source = Path("imbcore-mine/imbcore_mine/__init__.py")
    assert ", 0 failed" in cli("plugin", "check", f"{source}::Mine").stdout
    Path("broken.py").write_text(source.read_text().replace("return float(", "return 1 - float("))
    assert "set `greater_is_better = False`" in cli.error("plugin", "check", "broken.py::Mine")
