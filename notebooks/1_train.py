# Databricks notebook source
# MAGIC %md
# MAGIC # Train a model
# MAGIC
# MAGIC From unlabelled posts and a terminology. It needs a dedicated cluster, and mcn's wheel with its `train` extra.
# MAGIC
# MAGIC | Widget | Holds |
# MAGIC |---|---|
# MAGIC | `posts` | A file, folder, glob or catalog table |
# MAGIC | `terminology` | `hpo-plus`, `hpo`, or a release's file or folder |
# MAGIC | `out` | A folder that the driver and the workers can both reach |
# MAGIC | `config` | A YAML file of settings, or nothing |

# COMMAND ----------

import mcn_lib
from mcn_lib import Normalizer

dbutils.widgets.text("posts", "/Volumes/main/mcn/data/dumps")
dbutils.widgets.text("terminology", "hpo-plus")
dbutils.widgets.text("out", "/Volumes/main/mcn/data/training")
dbutils.widgets.text("config", "")

# COMMAND ----------

model = mcn_lib.run(
    spark,
    dbutils.widgets.get("posts"),
    dbutils.widgets.get("terminology"),
    dbutils.widgets.get("out"),
    dbutils.widgets.get("config") or None,
)
normalizer = Normalizer.load(model)
print(model)

# COMMAND ----------

# MAGIC %md
# MAGIC ## Try it
# MAGIC
# MAGIC On phrases, and on a whole post. Grey marks a mention that is denied, hypothetical or someone else's.

# COMMAND ----------

phrases = ["cant sleep 2nite", "room keeps spinning", "been throwing up all day"]
best = [candidates[0] for candidates in normalizer.normalize(phrases)]
rows = [(phrase, c.concept_id, c.name, c.score) for phrase, c in zip(phrases, best, strict=True)]
display(spark.createDataFrame(rows, "phrase string, concept_id string, name string, score double"))

# COMMAND ----------

post = "Day 3: a pounding headache, but no nausea so far. My sister had a rash on it."
[mentions] = normalizer.annotate([post])
displayHTML(mcn_lib.highlight(post, mentions))
