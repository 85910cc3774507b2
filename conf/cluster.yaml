# Spark NLP, GraphFrames, Petastorm and Horovod together. docs/cluster.md has the installs.
#
#   ./spark-submit.sh run --config conf/cluster.yaml --posts PATH --out DIR

chunker:
  method: spark-nlp
  # With no internet access, name a saved tagger's folder or a CoNLL-U file instead.
  tagger: pos_anc

targets:
  # Text vectors, moved along GraphFrames walks.
  method: joined

training:
  launcher: horovod
  reader: petastorm
  ranks: 2
