"""`python -m fm_lab` is the `fm-lab` command."""

from fm_lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
