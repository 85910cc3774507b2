"""Training and encoding on a GPU beside plain PyTorch loops, and how often the GPU agrees with the CPU.

    python benchmarks/gpu.py --posts POSTS --work DIR

It trains an HPO model in DIR without posts, which needs no Spark. POSTS is a folder of .jsonl.gz files, whose
candidate phrases are the ones encoded.
"""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import torch
from post_sample import some_texts
from tabulate import tabulate

from mcn_lib import logs
from mcn_lib.cli.options import Overrides, config_options
from mcn_lib.config import Config, load_config
from mcn_lib.encoders.network import Network
from mcn_lib.encoders.phrase_encoder import Hardware
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.files import storage
from mcn_lib.normalizer.loaded import LoadedModel
from mcn_lib.pipeline import Pipeline
from mcn_lib.terminology import load_terminology
from mcn_lib.text.spans import candidate_phrases
from mcn_lib.training.groups import Group
from mcn_lib.training.loop import NETWORK_FOLDER, Job, _own_batches, _Trainer
from mcn_lib.training.space import TargetSpace

_PHRASES, _PHRASES_ON_A_CPU = 20_000, 2000
_POSTS_ANNOTATED = 300
_PLAIN_BATCH = 256
_RUNS = 3


def _rate(count: int, work: Callable[[], object]) -> float:
    """The median of a few runs, after one that warms up."""
    rates = []
    for _ in range(_RUNS + 1):
        started = time.monotonic()
        work()
        torch.cuda.synchronize()
        rates.append(count / (time.monotonic() - started))
    return sorted(rates[1:])[_RUNS // 2]


def _training_rates(shards: Path, config: Config) -> tuple[float, float]:
    """Over the same batches, with the same loss and the same weights frozen."""
    settings, device, folder = config.training, torch.device("cuda"), storage.locate(shards)
    job = Job(folder, folder, folder, [settings.background_steps], settings, config.seed)
    batches, examples = list(_own_batches(job, Group())), settings.background_steps * settings.batch_size
    trainer = _Trainer(Network.load(shards / NETWORK_FOLDER).to(device), job, Group(), device)
    network = Network.load(shards / NETWORK_FOLDER).to(device)
    network.encoder.transformer.get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.AdamW(network.parameters(), settings.learning_rate)
    targets = torch.tensor(TargetSpace.read(folder, settings).targets, device=device)

    def plain() -> None:
        for token_ids, rows in batches:
            scores = network(torch.tensor(token_ids, device=device).long()) @ targets.T / settings.temperature
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(scores, torch.tensor(rows, device=device).long()).backward()
            optimizer.step()

    return _rate(examples, lambda: [trainer.step(batch, 1.0) for batch in batches]), _rate(examples, plain)


@torch.inference_mode()
def _plainly_encoded(encoder: SentenceEncoder, phrases: Sequence[str]) -> list[torch.Tensor]:
    parts = (phrases[start : start + _PLAIN_BATCH] for start in range(0, len(phrases), _PLAIN_BATCH))
    padded = (encoder.tokenizer(part, padding=True, return_tensors="pt")["input_ids"] for part in parts)
    return [encoder(token_ids.cuda()).cpu() for token_ids in padded]


def _share_alike(first: Sequence[object], second: Sequence[object]) -> str:
    return f"{sum(a == b for a, b in zip(first, second, strict=True)) / len(first):.2%} of {len(first):,}"


@click.command(help=__doc__)
@click.option("--posts", "folder", required=True, type=Path)
@click.option("--work", required=True, type=Path)
@config_options
def main(folder: Path, work: Path, config_file: str | None, overrides: Overrides) -> None:
    if not torch.cuda.is_available():
        raise click.UsageError("torch finds no GPU.")
    logs.show_progress()
    config = load_config(config_file, ["training.use_posts=false", *overrides])
    pipeline = Pipeline(None, load_terminology("hpo"), storage.locate(work), config)
    pipeline.embed_targets()
    pipeline.train()

    posts = some_texts(folder, _PHRASES, 0)
    found = sorted({phrase for post in posts for phrase in candidate_phrases(post)})
    phrases = random.Random(0).sample(found, min(len(found), _PHRASES))
    cpu, gpu = (LoadedModel(pipeline.model, None, Hardware(1, gpu)) for gpu in (None, 0))
    plain, few = SentenceEncoder(config.encoder).cuda(), phrases[:_PHRASES_ON_A_CPU]
    rows = [
        ["training, examples a second", *_training_rates(work / "training/background/shards", config)],
        [
            "encoding, phrases a second",
            _rate(len(phrases), lambda: gpu.model.linker.terms.encoder.encode(phrases)),
            _rate(len(phrases), lambda: _plainly_encoded(plain, phrases)),
            _rate(len(few), lambda: cpu.model.linker.terms.encoder.encode(few)),
        ],
    ]
    print(
        tabulate(rows, [torch.cuda.get_device_name(), "mcn", "plain loop", "one CPU core"], "github", ".0f")
    )

    tops = [[best.concept_id for best, *_ in own.normalize(phrases)] for own in (cpu, gpu)]
    print(f"\nPhrases with the CPU's top concept: {_share_alike(*tops)}")
    mentions = [
        [[(m.start, m.end, m.concept_id) for m in found] for found in own.annotate(posts[:_POSTS_ANNOTATED])]
        for own in (cpu, gpu)
    ]
    print(f"Posts with the CPU's mentions: {_share_alike(*mentions)}")


if __name__ == "__main__":
    main()
