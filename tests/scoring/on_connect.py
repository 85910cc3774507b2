"""Starts a Spark Connect server with Delta, and scores a night on it. Run by test_connect.py."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from pyspark.sql import SparkSession

import mcn_lib
from mcn_lib import Normalizer, Results

PORT = 15002


def wait_for(server):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                return
        time.sleep(0.2)
    sys.exit("The server did not start.")


def score_night(model, dump, config):
    spark = SparkSession.builder.remote(f"sc://127.0.0.1:{PORT}").getOrCreate()
    counts = mcn_lib.score(spark, model, dump, "out", config)
    for name in ("mentions", "posts"):
        table = spark.read.format("delta").load(os.path.abspath(f"out/{name}"))
        table.drop("part").write.parquet(os.path.abspath(f"from_delta/{name}"))
    shutil.copytree("out/rejected", "from_delta/rejected")
    with closing(Results.load(spark, "out", config={"report": {"min_posts": 1}})) as results:
        results.write_report("report.html")
        results.write_digest("digest.json")
        Path("notes.json").write_text(json.dumps([row.note_id for row in results.omop()["note"].collect()]))
    mcn_lib.erase(spark, "out", "relabelled", site="a", config=config)
    Path("counts.json").write_text(json.dumps({name: count for name, count in counts.items() if count}))
    found = Normalizer.load(model).transform(spark.sql("select 1 as id, 'a rash' as text")).collect()
    Path("transformed.json").write_text(json.dumps([[row.post_id, row.text] for row in found]))
    spark.stop()  # or Spark 4's client would wait at exit for a server that is gone


if __name__ == "__main__":
    command, *arguments = json.loads(sys.argv[1])
    with subprocess.Popen(command) as server:
        try:
            wait_for(server)
            score_night(*arguments)
        finally:
            server.kill()
