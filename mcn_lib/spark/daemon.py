"""What a local Spark forks its Python workers from."""

import sys
from zipfile import is_zipfile

if __name__ == "__main__":
    # Spark puts its zipped pyspark first. Each worker would compile that anew, and list it again for each task.
    sys.path[:] = [entry for entry in sys.path if not is_zipfile(entry)]

    from pyspark.daemon import manager

    manager()
