"""`mcn erase` for spark-submit."""

import sys

from mcn_lib.cli import main

if __name__ == "__main__":
    main(["erase", *sys.argv[1:]])
