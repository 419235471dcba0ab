"""`python -m beancount_rag` is `beancount-rag`."""

from beancount_rag.cli import main

if __name__ == "__main__":
    main(prog_name="beancount-rag")
