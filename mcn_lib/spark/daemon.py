"""What a local Spark forks its Python workers from, so that they use the installed pyspark.

Spark puts a zipped copy first on the path. Each worker would compile that anew, and list it again for each task.
"""

import os
import sys

if __name__ == "__main__":
    archives = ("pyspark.zip", "spark-core_")
    sys.path[:] = [entry for entry in sys.path if not os.path.basename(entry).startswith(archives)]
    sys.path_importer_cache.clear()

    from pyspark.daemon import manager

    manager()
