import numpy as np
import pytest
from sklearn.preprocessing import normalize

from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.targets.joined import join_with_graph
from mcn_lib.targets.settings import TargetSettings
from mcn_lib.targets.stages import embed_targets, in_space_of, read_targets
from mcn_lib.targets.text import embed_concepts


def test_a_worked_example():
    group = 4
    walks = [[0, 1, group, 0, 2, 3], [group, 3, 1], [1, 0]]
    joined = join_with_graph(np.eye(4), walks, TargetSettings(window=4, graph_weight=0.5))
    # From 0, the window holds 1 at full weight and 2 at half. No walk starts at 2 or 3.
    expected = [[1, 0.5 * 2 / 5**0.5, 0.5 / 5**0.5, 0], [0.5, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert joined == pytest.approx(normalize(expected))


def test_relatives_come_closer_and_a_lone_concept_stays(spark, small_terminology, encoder, tmp_path):
    config = load_config({"targets": {"method": "joined", "walk_length": 3}})
    workspace = Workspace(storage.locate(tmp_path), "any")
    stage = embed_targets(spark, workspace, small_terminology, encoder, config)
    text, joined = embed_concepts(small_terminology.concepts, encoder), read_targets(stage.folder)
    digestive, nausea, vertigo = 7, 8, 10
    assert joined[nausea] @ joined[digestive] > text[nausea] @ text[digestive] + 0.1
    assert (joined * text).sum(axis=1).min() > 0.97
    assert joined[vertigo] == pytest.approx(text[vertigo], abs=1e-5)
    assert in_space_of(stage, encoder)
