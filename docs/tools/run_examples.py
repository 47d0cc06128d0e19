"""Run the `sh` and `python` blocks of the README and the manual, each page in an empty folder.

A page starts with the first tutorial's files, and with a numeric `X` and `y`. A command that needs the reader's own
DATA or ADDRESS is skipped, and so are the install lines, which .ci/run runs itself. The arguments are pages, or one
folder that holds another manual.
"""

import os
import re
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```|^    (imbcore .*?)$", re.MULTILINE | re.DOTALL)
NOT_RUNNABLE = re.compile(r"DATA|ADDRESS|-m venv|\.ci/run|-m benchmarks|mkdocs")
AS_MODULES = "".join(f'{tool}() {{ python -m {tool} "$@"; }}\n' for tool in ("imbcore", "pip", "pytest"))
GIVEN = "import imbcore, imbcore.testing.data\nX, y = imbcore.testing.data.blobs(300, 40, width=5)\n"


def blocks(page: Path) -> list[tuple[str, str]]:
    return [(language or "sh", code or line) for language, code, line in BLOCK.findall(page.read_text("utf-8"))]


def script(page: Path, root: Path) -> str:
    """One Python program, so that a page's blocks share their variables."""
    lines = [GIVEN, blocks(root / "docs/first-model.md")[0][1], "import subprocess"]
    for language, code in blocks(page):
        if language == "python" and (named := re.match(r"# (\S+\.py)\n", code)):
            lines.append(f"with open({named[1]!r}, 'w') as file:\n    file.write({code!r})")
        elif language == "python":
            lines.append(code)
        else:
            commands = [line for line in code.replace("\\\n", "").splitlines() if not NOT_RUNNABLE.search(line)]
            lines.append(f"subprocess.run(['bash', '-ec', {AS_MODULES + chr(10).join(commands)!r}], check=True)")
    return "\n".join(lines)


def run(page: Path, root: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        # An environment of its own that sees this one's packages, so that an example's `pip install` leaves no trace.
        venv.create(inner := Path(folder, ".venv"))
        borrowed = "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        next(inner.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(borrowed)
        variables = os.environ | {"PATH": f"{inner / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        ran = subprocess.run(
            ["python", "-c", script(page, root)], cwd=folder, env=variables, capture_output=True, text=True
        )
    print("FAILED" if ran.returncode else "ok    ", page.relative_to(root), flush=True)
    if ran.returncode:
        print(ran.stderr[-3000:])
    return not ran.returncode


if __name__ == "__main__":
    given = [Path(name).resolve() for name in sys.argv[1:]]
    root = given.pop() if given and given[0].is_dir() else ROOT
    every = [root / "README.md", *sorted(root.glob("docs/*.md")), *sorted(root.glob("plugins/*/README.md"))]
    results = [run(page, root) for page in given or every if blocks(page)]
    sys.exit(not all(results))
