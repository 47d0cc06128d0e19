"""Time every component and command beside its fastest peer, and then the goals, one benchmark after the other.

python -m benchmarks DATA [--python PYTHON]...
"""

import subprocess
import sys

from benchmarks.harness import add_peer_pythons, parser_for


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", help="the folder of data sets")
    add_peer_pythons(parser)
    options = parser.parse_args()
    data, pythons = options.data, [f"--python={python}" for python in options.python]
    runs = [
        ["corners", *pythons],
        ["main_job", f"{data}/raw/bank-additional-full.csv"],
        ["samplers", data],
        ["svm", data],
        ["neighbours"],
        ["encoders", data],
        ["large"],
        ["rich", data],
        ["reasons", data],
        ["grid", f"{data}/binary/yeast3.csv", f"{data}/binary/phoneme.csv"],
        ["resample_file"],
        ["selectors"],
        ["sds_scaling", data],
        ["dshmlp", data, "--part", "speed"],
        ["dea", data, "--only", "speed", *pythons],
    ]
    for name, *arguments in runs:
        print(f"# {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()
