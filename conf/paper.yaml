# The recipe of Pattisapu et al. (2020), "Distant supervision for medical concept normalization".
#
#   mcn run --config conf/paper.yaml --posts PATH --terminology SNOMED --out DIR
#
# The files named here are yours to supply, and docs/papers.md says how to do without them.

# The paper has no list of lay wordings.
lay_vocabulary: false

chunker:
  # Noun phrases. The authors found them with CoreNLP.
  method: spark-nlp

word_vectors:
  # Pretrained Word2Vec, for the RBF SVM that keeps the medical phrases.
  file: GoogleNews-vectors-negative300.bin.gz

linker:
  method: metamap
  mmi: metamap-output

pretrained:
  # google/universal-sentence-encoder/4 from TensorFlow Hub, unpacked.
  use: universal-sentence-encoder

pairs:
  encoder: use
  k: 9
  # The authors' code has this cut-off, though their text does not.
  max_score: 0.9
  min_score: -1
  best_concept_only: false

targets:
  # The best of the paper's eight on CADEC.
  method: deepwalk

encoder:
  name: FacebookAI/roberta-base
  pooling: mean
  max_tokens: 15

training:
  stages: [synonyms, pairs, synonyms]
  loss: cosine
  batch_size: 16
  learning_rate: 2e-5
  head_learning_rate: 2e-5
  dropout: true
  train_embeddings: true
  max_steps: null
  # What mcn adds to the paper is off.
  background_steps: 0
  reworded_share: 0
  context_share: 0

normalizer:
  search: targets
