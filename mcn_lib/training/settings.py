"""The `training` section of the config, and the sections that fitting a model reads."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from mcn_lib.linking.settings import NormalizerSettings
from mcn_lib.mining.settings import LinkerSettings
from mcn_lib.settings import Settings

Source = Literal["synonyms", "pairs", "both"]


class TrainingSettings(Settings):
    background_steps: NonNegativeInt = 140
    """Batches of HPO's terms and lay wordings to train on first, whatever the terminology. 0 leaves that out."""
    background_learning_rate: PositiveFloat = 1e-4
    """AdamW's peak learning rate for the background steps."""
    stages: list[Source] = Field(["both"], min_length=1)
    """What is trained on next, in order: the terminology's names and synonyms, the mined pairs, or both mixed."""
    loss: Literal["contrastive", "cosine"] = "contrastive"
    """`contrastive` tells a phrase's target from all the others. `cosine` only draws the phrase to it."""
    temperature: PositiveFloat = 0.05
    """The temperature of the contrastive loss."""
    epochs: PositiveFloat = 1.0
    """Passes over the examples in each stage."""
    min_steps: PositiveInt = 2
    """The fewest batches in a stage, so that a small terminology gets more passes."""
    max_steps: PositiveInt | None = 100
    """The most batches in a stage. A stage that is cut short favours the concepts that have pairs."""
    batch_size: PositiveInt = 64
    """Examples in one step, over all ranks together."""
    learning_rate: PositiveFloat = 2e-5
    """AdamW's peak rate for the transformer. Each stage warms up to it, then decays to zero."""
    head_learning_rate: PositiveFloat = 2e-5
    """AdamW's peak learning rate for the tanh and linear layers after the transformer."""
    wording_share: float = Field(0.75, ge=0, lt=1)
    """The share of examples that are wordings of the lay vocabulary. A stage of `pairs` has none."""
    reworded_share: float = Field(0.22, ge=0, le=1)
    """The share of the other examples that are terms in lay grammar, such as "not much X" for "Decreased X"."""
    context_share: float = Field(0.3, ge=0, le=1)
    """The share of examples set amid words that the posts put around terms."""
    use_posts: bool = True
    """If false, `mcn train` learns from terminologies alone, and needs no mining."""
    center_targets: bool = False
    """Subtract the mean target, so that the cosine loss rewards what sets a concept apart."""
    dropout: bool = False
    """Train with the transformer's dropout on. It is slower, and makes launchers differ."""
    train_embeddings: bool = False
    """Also train the token embeddings. They are half of MiniLM's weights, and most are never seen in training."""
    launcher: Literal["local", "horovod", "torch-distributor"] = "local"
    """Whether training runs in the main process (`local`), or is spread over Spark tasks."""
    ranks: PositiveInt = 2
    """How many parts the training data is split into, and how many processes a distributed launcher starts.
    Each process needs a free Spark task slot."""
    reader: Literal["pyarrow", "petastorm"] = "pyarrow"
    """The library that reads the training data."""
    gpu: bool = False
    """For `torch-distributor`: have Spark give each rank a GPU. The others use a GPU wherever they find one."""
    interfaces: list[str] = []
    """For `horovod`: the network interfaces that ranks talk over. Empty: loopback on a local master, else probed."""
    checkpoint_seconds: NonNegativeFloat = 120
    """Time between checkpoints. A rerun goes on from the last."""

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
