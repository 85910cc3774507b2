"""The `spark` section of the config. Library functions use the caller's session, and ignore it."""

from mcn_lib.settings import Settings


class SparkSettings(Settings):
    master: str | None = None
    """Where Spark runs, such as `local[4]` or `yarn`. If unset, it uses every core of this machine, or under
    `spark-submit.sh` Spark's own default."""
    driver_memory: str = "3g"
    """How much memory Spark's main Java process may use. On a single machine, raise it if Spark runs out of
    memory."""
    packages: list[str] = []
    """Maven coordinates of Java libraries. Any that mcn needs and that is not listed here gets the version
    that mcn is tested with."""
    conf: dict[str, str] = {}
    """Any other Spark settings, such as `spark.executor.memory`."""
