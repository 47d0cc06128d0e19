import contextlib
import gc
import os
import signal
import socket
import threading
import time

from imbcore.cli import main
from imbcore.storage.atomic import unfinished

GRACE_SECONDS = 0.7


def run() -> None:
    """The command as a process of its own, in which sweeping the libraries' many objects for cycles is wasted time."""
    gc.set_threshold(1_000_000)
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    signal.set_wakeup_fd(wakeup.detach(), warn_on_full_buffer=False)
    if hasattr(os, "register_at_fork"):  # A signal to a learner's child process is not meant for this one.
        os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    threading.Thread(target=_end_soon_after_a_signal, args=[signals], daemon=True).start()
    try:
        main()
    finally:
        gc.freeze()


def _end_soon_after_a_signal(signals: socket.socket) -> None:
    """Python handles a signal only between compiled calls, and then waits for the threads that are in others."""
    while (number := signals.recv(1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(GRACE_SECONDS)
    for path in list(unfinished):
        with contextlib.suppress(OSError):
            path.unlink()
    os._exit(128 + number)


if __name__ == "__main__":
    run()
