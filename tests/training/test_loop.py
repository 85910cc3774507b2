import dataclasses
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from sklearn.preprocessing import normalize

from mcn_lib.encoders.network import Network
from mcn_lib.files import storage
from mcn_lib.training import launchers, loop
from mcn_lib.training.examples import synonym_examples
from mcn_lib.training.groups import Group
from mcn_lib.training.launchers import launch
from mcn_lib.training.shards import write_opposites
from mcn_lib.training.space import TargetSpace


def changed(job, folder, **settings):
    output = storage.make_folder(storage.locate(folder))
    return dataclasses.replace(job, output=output, settings=job.settings.model_copy(update=settings))


def network_in(folder):
    return Network.load(Path(folder) / loop.NETWORK_FOLDER)


@pytest.fixture(scope="module")
def unbroken(job, tmp_path_factory):
    job = changed(job, tmp_path_factory.mktemp("unbroken"))
    outcome = launch(None, job)
    return network_in(job.output), outcome


def test_the_network_starts_as_the_encoder(job, encoder):
    phrases = ["cant sleep", "rash"]
    centred = normalize(encoder.encode(phrases) - TargetSpace.read(job.targets, job.settings).origin)
    assert network_in(job.shards).encode(phrases) == pytest.approx(centred, abs=0.005)


@pytest.fixture(scope="module")
def cosines(job, small_terminology):
    """Of each term under a network: with its own concept's target, and with the nearest of the others."""
    terms, rows = map(list, zip(*synonym_examples(small_terminology.concepts), strict=True))
    targets = TargetSpace.read(job.targets, job.settings).targets
    is_own = np.eye(len(targets), dtype=bool)[rows]

    def measure(network):
        products = network.encode(terms) @ targets.T
        return products[is_own], np.where(is_own, -1, products).max(axis=1)

    return measure


def test_the_contrastive_loss_widens_the_narrowest_leads(job, unbroken, cosines):
    before, after = (np.sort(np.subtract(*cosines(net)))[:5] for net in (network_in(job.shards), unbroken[0]))
    assert after.mean() > before.mean() + 0.005


def test_an_opposite_must_be_led_by_more_than_another_concept(job, tmp_path):
    shards = storage.locate(shutil.copytree(job.shards.path, tmp_path / "shards"))
    losses = []
    for opposites in ({}, {0: [1]}):
        write_opposites(shards, opposites)
        trainer = loop._Trainer(
            network_in(shards), dataclasses.replace(job, shards=shards), Group(), torch.device("cpu")
        )
        between = torch.nn.functional.normalize(trainer._targets[:2].sum(dim=0, keepdim=True))
        losses.append([trainer._loss(between, torch.tensor([row])).item() for row in (0, 1)])
    assert losses[1][0] > losses[0][0] + 1
    assert losses[1][1] == losses[0][1]


def test_the_cosine_loss_moves_terms_towards_their_targets(job, cosines, tmp_path):
    launch(None, changed(job, tmp_path, loss="cosine", dropout=False))
    before, after = (cosines(network_in(folder))[0].mean() for folder in (job.shards, tmp_path))
    assert after > before + 0.005


def test_an_interrupted_run_resumes_to_the_same_weights(job, unbroken, tmp_path, monkeypatch):
    def die_in_the_second_stage(self, done, loss):
        if done == 8:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop._Progress, "update", die_in_the_second_stage)
        with pytest.raises(KeyboardInterrupt):
            loop.train(changed(job, tmp_path, checkpoint_seconds=0), Group())
    resumed = loop.train(changed(job, tmp_path), Group())
    assert resumed.resumed_at == 7
    assert resumed.weights == unbroken[1].weights


def kill_a_rank_once_saved(checkpoint, ended):
    while not checkpoint.exists():
        if ended.wait(0.02):
            return
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.environ().get("RANK") == "1":
                process.kill()


def test_torch_distributor_ranks_outlive_a_kill_and_learn_what_one_process_does(spark, job, tmp_path):
    launch(None, changed(job, tmp_path / "alone", dropout=False))
    ended = threading.Event()
    threading.Thread(target=kill_a_rank_once_saved, args=(tmp_path / loop.CHECKPOINT_FILE, ended)).start()
    try:
        outcome = launch(
            spark, changed(job, tmp_path, launcher="torch-distributor", dropout=False, checkpoint_seconds=0)
        )
    finally:
        ended.set()
    assert outcome.resumed_at > 0
    assert len(outcome.weights) == 2
    assert len(set(outcome.weights)) == 1
    start, alone, together = (
        torch.nn.utils.parameters_to_vector(network_in(folder).head.parameters()).detach().numpy()
        for folder in (job.shards, tmp_path / "alone", tmp_path)
    )
    assert np.corrcoef(alone - start, together - start)[0, 1] > 0.99


def test_ranks_that_fail_before_a_new_checkpoint_are_not_started_again(spark, job, tmp_path, monkeypatch):
    attempts = []

    def fail_after_saving_once(spark, job):
        if not attempts:
            (job.output / loop.CHECKPOINT_FILE).write_bytes(b"")
        attempts.append(job)
        raise RuntimeError("out of memory")

    monkeypatch.setattr(launchers, "_torch_distributor", fail_after_saving_once)
    with pytest.raises(RuntimeError, match="out of memory"):
        launch(spark, changed(job, tmp_path, launcher="torch-distributor"))
    assert len(attempts) == 2
