"""The normalizer as a stage of a Spark ML Pipeline.

A saved pipeline names this module and class, so neither may be renamed.
"""

from collections.abc import Iterator

import pandas as pd
from pyspark.ml import Transformer
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type
from upath import UPath

from mcn_lib.files import storage
from mcn_lib.files.versions import MANIFEST_FILE
from mcn_lib.normalizer.frames import ModelAddress, mention_rows
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.normalizer.schemas import READING


class NormalizerTransformer(
    Transformer, HasInputCol, HasOutputCol, DefaultParamsReadable, DefaultParamsWritable
):
    """Adds a column that holds each text's mentions as an array. Saving it saves a copy of the model."""

    model: Param[str] = Param(
        Params._dummy(), "model", "A model folder that the workers can reach.", TypeConverters.toString
    )

    def __init__(
        self, *, model: storage.Location | None = None, inputCol: str = "text", outputCol: str = "mentions"
    ) -> None:
        super().__init__()
        self._set(inputCol=inputCol, outputCol=outputCol)
        if model is not None:
            self.setModel(model)

    def getModel(self) -> str:
        return self.getOrDefault(self.model)

    def setModel(self, value: storage.Location) -> "NormalizerTransformer":
        return self._set(model=storage.uri(storage.locate(value)))

    def setInputCol(self, value: str) -> "NormalizerTransformer":
        return self._set(inputCol=value)

    def setOutputCol(self, value: str) -> "NormalizerTransformer":
        return self._set(outputCol=value)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        model = ModelAddress.of(LoadedModel(storage.locate(self.getModel())))

        # A function of one column, since Arrow cannot carry the vectors that other stages add.
        def annotate(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for texts in batches:
                yield pd.Series(mention_rows(texts, model), dtype=object)

        mentions = F.pandas_udf(annotate, from_arrow_type(READING.field("mentions").type))  # type: ignore[call-overload]
        return dataset.withColumn(self.getOutputCol(), mentions(F.col(self.getInputCol()).cast("string")))

    def write(self) -> "_Writer":
        return _Writer(self)

    @classmethod
    def read(cls) -> "_Reader":
        return _Reader(cls)


class _Writer(DefaultParamsWriter):
    def __init__(self, instance: NormalizerTransformer) -> None:
        super().__init__(instance)
        self._model = storage.locate(instance.getModel())

    def saveImpl(self, path: str) -> None:
        files, copy = read_manifest(self._model).files, _model_in(path, self.sparkSession)
        super().saveImpl(path)
        with storage.local_copy(self._model / files) as local:
            storage.upload(local, copy / files)
        (copy / MANIFEST_FILE).write_bytes((self._model / MANIFEST_FILE).read_bytes())


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> NormalizerTransformer:
        return super().load(path).setModel(_model_in(path, self.sparkSession))


def _model_in(path: str, spark: SparkSession) -> UPath:
    """Spark ML reads a path with no scheme on the cluster's default file system."""
    bare = spark._jvm.org.apache.hadoop.fs.Path(path)  # type: ignore[union-attr]
    whole = bare.getFileSystem(spark._jsc.hadoopConfiguration()).makeQualified(bare).toString()
    return storage.locate(whole.removeprefix("file:")) / "model"
