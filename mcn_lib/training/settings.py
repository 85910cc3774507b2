"""The `training` section of the config, and the sections that fitting a model reads."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.mining.settings import LinkerSettings
from mcn_lib.settings import Settings

Source = Literal["synonyms", "pairs", "both"]


class TrainingSettings(Settings):
    background_steps: NonNegativeInt = 140
    """How many batches of HPO's terms and lay wordings are trained on first, whatever your terminology. 0
    skips that stage."""
    background_learning_rate: PositiveFloat = 1e-4
    """The highest learning rate during the background steps."""
    stages: list[Source] = Field(["both"], min_length=1)
    """What to train on after the background steps, in order. `synonyms` means the terminology's terms,
    `pairs` means the phrases that were paired with concepts, and `both` mixes the two."""
    loss: Literal["contrastive", "cosine"] = "contrastive"
    """What training aims for. `contrastive` moves a phrase towards its concept's target and away from all the
    others. `cosine` only moves it towards its own, as in the paper."""
    temperature: PositiveFloat = 0.05
    """The temperature of the contrastive loss. A lower value puts more weight on the closest wrong
    concepts."""
    epochs: PositiveFloat = 1.0
    """How many passes each stage makes over its examples."""
    min_steps: PositiveInt = 2
    """Each stage trains on at least this many batches, so a small terminology gets more passes."""
    max_steps: PositiveInt | None = 100
    """Each stage trains on at most this many batches. A stage that is cut short favours the concepts that
    have pairs. Null removes the limit."""
    batch_size: PositiveInt = 64
    """How many examples one step trains on, across all processes. It must be a multiple of
    `training.ranks`."""
    learning_rate: PositiveFloat = 2e-5
    """The encoder's highest learning rate, for the AdamW optimizer. In each stage, the rate rises to this and
    then falls to zero."""
    head_learning_rate: PositiveFloat = 2e-5
    """The highest learning rate for the two small layers that follow the encoder."""
    wording_share: float = Field(0.75, ge=0, lt=1)
    """The share of examples that come from the lay vocabulary. A stage of `pairs` has none of them."""
    reworded_share: float = Field(0.22, ge=0, le=1)
    """The share of the remaining examples that are terms reworded as a patient might put them, such as "not
    much X" for "Decreased X"."""
    context_share: float = Field(0.3, ge=0, le=1)
    """The share of examples that are given surrounding words from the posts, as in "woke up with X"."""
    use_posts: bool = True
    """If false, `mcn train` learns from terminologies alone, and needs no mining."""
    center_targets: bool = False
    """Whether to subtract the average target from every target, so that the cosine loss rewards what sets a
    concept apart."""
    dropout: bool = False
    """Whether to train with the encoder's dropout on. It is slower, and the launchers then give different
    weights."""
    train_embeddings: bool = False
    """Whether to train the encoder's token embeddings too. They are half of the default encoder's weights,
    and most never occur in the examples."""
    launcher: Literal["local", "horovod", "torch-distributor"] = "local"
    """Whether training runs in the main process (`local`), or is spread over Spark tasks."""
    ranks: PositiveInt = 2
    """How many parts the training data is split into, and how many processes a distributed launcher starts.
    Each process needs a free Spark task slot."""
    reader: Literal["pyarrow", "petastorm"] = "pyarrow"
    """The library that reads the training data."""
    gpu: bool = False
    """Whether `torch-distributor` asks Spark for a GPU for each process. The other launchers use a GPU
    wherever they find one."""
    interfaces: list[str] = []
    """The network interfaces over which Horovod's processes talk. If the list is empty, a local master uses
    loopback, and on a cluster Horovod chooses."""
    checkpoint_seconds: NonNegativeFloat = 120
    """How many seconds pass between checkpoints. An interrupted run resumes from the last one."""

    @model_validator(mode="after")
    def _batch_splits_evenly(self) -> Self:
        if self.batch_size % self.ranks:
            raise ValueError(f"batch_size ({self.batch_size}) must be a multiple of ranks ({self.ranks})")
        return self

    @model_validator(mode="after")
    def _pairs_come_from_posts(self) -> Self:
        if "pairs" in self.stages and not self.use_posts:
            raise ValueError("a stage of pairs needs use_posts")
        return self


class FittingConfig(Settings):
    seed: int
    lay_vocabulary: bool
    normalizer: NormalizerSettings
    linker: LinkerSettings
