import pytest

from mcn_lib.config import load_config
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.targets.stages import embed_targets
from mcn_lib.training.stages import Training


@pytest.fixture(scope="package")
def job(small_terminology, encoder, tmp_path_factory):
    """Two stages of six steps. Tests give it an output folder of their own."""
    settings = {"stages": ["synonyms"] * 2, "min_steps": 6, "batch_size": 8, "checkpoint_seconds": 1000}
    # Dropout is on, since a resumed run must draw it as an unbroken one does.
    config = load_config({"training": settings | {"dropout": True}})
    workspace = Workspace(storage.locate(tmp_path_factory.mktemp("job")), "any")
    targets = embed_targets(None, workspace, small_terminology, encoder, config)
    training = Training(None, workspace, encoder, config.training, config.seed, lay_vocabulary=False)
    shards = training.prepare_shards(small_terminology, targets, start=None)
    return training.job(shards, targets.folder, config.training)
