"""Run the main job from a folder that `pip install --target` filled, as a user who can write nowhere."""

import errno
import os
import sys


def refuse_writes(event, arguments):
    """File permissions would not stop root, as whom CI may run."""
    is_write = event == "open" and not isinstance(arguments[0], int) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if event == "os.mkdir" or (is_write and arguments[0] != os.devnull):
        raise OSError(errno.EROFS, "Read-only file system", arguments[0])


os.environ["HOME"] = "/nonexistent"
sys.path.insert(0, sys.argv[1])
sys.addaudithook(refuse_writes)

from imbcore.cli import main  # noqa: E402

main(["pipeline", "--sampler", "sds", "--learner", "svm-vote"])
