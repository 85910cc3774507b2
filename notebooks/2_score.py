# Databricks notebook source
# MAGIC %md
# MAGIC # Score a dump
# MAGIC
# MAGIC Scores the posts that are new or changed, and writes the digest and the report. This is the nightly job of
# MAGIC `databricks.yml`. To count an author once, set `MCN_AUTHOR_SECRET` in the cluster's environment before the
# MAGIC first run.
# MAGIC
# MAGIC | Widget | Holds |
# MAGIC |---|---|
# MAGIC | `model` | A model folder |
# MAGIC | `posts` | A file, folder, glob or catalog table |
# MAGIC | `scores` | The folder to bring up to date |
# MAGIC | `digest` | The .html, .md or .json file of what the run changed, or nothing |
# MAGIC | `report` | The HTML file to write, or nothing |
# MAGIC | `config` | A YAML file of settings, or nothing |

# COMMAND ----------

import mcn_lib
from mcn_lib import Results

dbutils.widgets.text("model", "/Volumes/main/mcn/data/training/model")
dbutils.widgets.text("posts", "/Volumes/main/mcn/data/dumps")
dbutils.widgets.text("scores", "/Volumes/main/mcn/data/scores")
dbutils.widgets.text("digest", "/Volumes/main/mcn/data/digest.html")
dbutils.widgets.text("report", "/Volumes/main/mcn/data/report.html")
dbutils.widgets.text("config", "")
scores, config = dbutils.widgets.get("scores"), dbutils.widgets.get("config") or None

# COMMAND ----------

counts = mcn_lib.score(spark, dbutils.widgets.get("model"), dbutils.widgets.get("posts"), scores, config)
display(spark.createDataFrame(list(counts.items()), "count string, value long"))

# COMMAND ----------

results = Results.load(spark, scores, config)
if report := dbutils.widgets.get("report"):
    print(results.write_report(report))
# Last, since a retry of the task would otherwise replace it with a quiet one.
if digest := dbutils.widgets.get("digest"):
    print(results.write_digest(digest))
results.close()
