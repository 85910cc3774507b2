"""What a model keeps of mining."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from mcn_lib.encoders.phrase_encoder import Encodes
from mcn_lib.files import storage
from mcn_lib.files.stages import Stage
from mcn_lib.linking.evidence import Evidence
from mcn_lib.terminology import Terminology
from mcn_lib.text.abbreviations import attested

_LONGEST_ABBREVIATION = 6


def gather_evidence(
    mined: Mapping[str, Stage], terminology: Terminology, encoder: Encodes, most: int
) -> Evidence:
    """`mined` holds the stages by name. Every phrase and word is from enough people to be no one patient's own."""
    phrases = storage.read_table(mined["medical_phrases"].folder)
    phrases = phrases.sort_by([("posts", "descending"), ("phrase", "ascending")])
    medical = phrases.filter(phrases["medical"])[:most]
    texts, posts = medical["phrase"].to_pylist(), medical["posts"].to_numpy()
    phrase_posts = dict(zip(texts, posts.tolist(), strict=True))
    is_short = pc.utf8_length(pc.field("phrase")) <= _LONGEST_ABBREVIATION
    short = storage.read_table(mined["scores"].folder, ["phrase", "concept_id", "posts"], is_short)
    shared_posts = (
        (row["phrase"], terminology.by_id[row["concept_id"]], row["posts"]) for row in short.to_pylist()
    )
    counted = storage.read_table(mined["words"].folder).sort_by(
        [("posts", "descending"), ("word", "ascending")]
    )
    word_posts = dict(zip(counted["word"].to_pylist(), counted["posts"].to_pylist(), strict=True))
    return Evidence(
        phrases=texts,
        phrase_posts=posts,
        phrase_vectors=encoder.encode(texts).astype(np.float16),
        abbreviations=attested(shared_posts, phrase_posts),
        word_posts=word_posts,
    )
