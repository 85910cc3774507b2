"""`mcn digest` for spark-submit."""

import sys

from mcn_lib.cli import main

if __name__ == "__main__":
    main(["digest", *sys.argv[1:]])
