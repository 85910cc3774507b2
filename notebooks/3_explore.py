# Databricks notebook source
# MAGIC %md
# MAGIC # Explore the results
# MAGIC
# MAGIC What do people on a drug report about themselves, and is it changing? Every figure here is co-occurrence in
# MAGIC forum text, not cause. The cells show patients' words, so clear them before you share the notebook.
# MAGIC
# MAGIC | Widget | Holds |
# MAGIC |---|---|
# MAGIC | `scores` | The output of scoring |
# MAGIC | `drug` | A brand or an ingredient. Nothing: the drug with the most posts. |
# MAGIC | `config` | A YAML file of settings, or nothing |

# COMMAND ----------

import mcn_lib
from mcn_lib import Results

dbutils.widgets.text("scores", "/Volumes/main/mcn/data/scores")
dbutils.widgets.text("drug", "")
dbutils.widgets.text("config", "")
results = Results.load(spark, dbutils.widgets.get("scores"), dbutils.widgets.get("config") or None)

# COMMAND ----------

# MAGIC %md
# MAGIC ## The drug's top reactions
# MAGIC
# MAGIC `low` and `high` bound a 95% interval.

# COMMAND ----------

drug = dbutils.widgets.get("drug")
if not drug:
    largest = results.counts(by=["drug"]).orderBy("total_posts", ascending=False).first()
    if largest is None:
        dbutils.notebook.exit("No post links a drug to a mention.")
    drug = largest.drug
display(results.counts(drug=drug, role="reaction"))

# COMMAND ----------

# MAGIC %md
# MAGIC ## What stands out, what is serious, and why do people stop?
# MAGIC
# MAGIC To see what is not on the label, set `report.expected` in the config.

# COMMAND ----------

display(results.signals(drug))

# COMMAND ----------

display(results.cases(drug, serious=True))

# COMMAND ----------

display(results.stops(drug))

# COMMAND ----------

# MAGIC %md
# MAGIC ## Is it changing?

# COMMAND ----------

display(results.trends(drug=drug, role="reaction"))

# COMMAND ----------

display(results.counts(by=["month"], drug=drug, role="reaction"))

# COMMAND ----------

# MAGIC %md
# MAGIC ## The posts behind the counts

# COMMAND ----------

posts = results.posts(drug, role="reaction").orderBy("date", ascending=False).limit(20).collect()
displayHTML(
    "<hr>".join(
        mcn_lib.highlight(post[field], [mention for mention in post.mentions if mention.field == field])
        for post in posts
        for field in ("title", "text")
        if post[field]
    )
)
