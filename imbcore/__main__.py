import gc

from imbcore.cli import main


def run() -> None:
    """The command as a process of its own, in which sweeping the libraries' many objects for cycles is wasted time."""
    gc.set_threshold(1_000_000)
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
