"""The process of `beancount-rag`, and of `python -m beancount_rag`."""

import gc

from beancount_rag.cli import main


def run() -> None:
    """Runs the command line."""
    # Collecting while the libraries are imported, and again on the way out, only costs time.
    gc.set_threshold(200_000)
    try:
        main(prog_name="beancount-rag")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
