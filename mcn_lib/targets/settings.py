"""The `targets` and `pretrained` sections of the config."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from mcn_lib.encoders.settings import WordVectorSettings
from mcn_lib.settings import Settings

TEXT_METHODS = ("avgemb", "bert", "elmo", "use")
GRAPH_METHODS = ("deepwalk", "harp", "line", "node2vec")

_READ_BY_ONE_METHOD = {
    "node2vec": {"p", "q"},
    "line": {"line_order", "line_epochs"},
    "harp": {"coarsest"},
    "file": {"file"},
}


class TargetSettings(Settings):
    method: Literal[
        "encoder", "joined", "avgemb", "bert", "elmo", "use", "deepwalk", "node2vec", "line", "harp", "file"
    ] = "encoder"
    """How each concept gets the vector, or target, that training aims at. `encoder` uses its terms, `joined`
    adds its neighbours in the hierarchy, and `file` reads `targets.file`. docs/papers.md describes the
    others."""
    graph_weight: float = Field(0.2, ge=0)
    """How much a concept's neighbours count in a `joined` target, where its own terms count 1."""
    dimensions: int = Field(128, ge=2)
    """How many numbers a target has with `deepwalk`, `node2vec`, `line` or `harp`."""
    walks_per_concept: PositiveInt = 10
    """How many random walks through related concepts start at each concept."""
    walk_length: int = Field(20, ge=2)
    """How many concepts each random walk visits."""
    window: PositiveInt = 5
    """Two concepts of a walk count as neighbours if they are at most this many steps apart."""
    epochs: PositiveInt | None = None
    """How many passes `deepwalk`, `node2vec` and `harp` make over the walks. If unset, they make two, or one
    if the walks exceed 50 million steps. A small graph gets more."""
    p: PositiveFloat = 1.0
    """With `node2vec`, a step back to the previous concept has the weight 1/p, so a higher value turns back
    less often."""
    q: PositiveFloat = 0.5
    """With `node2vec`, a step that leads away from the previous concept has the weight 1/q, so a lower value
    wanders further."""
    line_order: Literal["both", "first", "second"] = "both"
    """Which concepts `line` puts close together. `first` means those that are directly related, `second`
    those with similar neighbours, and `both` gives half of the vector to each."""
    line_epochs: PositiveInt = 100
    """How many passes `line` makes over the relations between concepts."""
    coarsest: int = Field(100, ge=2)
    """`harp` merges related concepts until at most this many still have a relation, and starts learning from
    that smaller graph."""
    file: str | None = None
    """The ready-made targets for `targets.method=file`. They are in word2vec format, with concept ids in
    place of words, and are read as binary if the name ends in `.bin`."""

    @model_validator(mode="after")
    def _file_goes_with_its_method(self) -> Self:
        if self.method == "file" and not self.file:
            raise ValueError("the method `file` needs targets.file")
        if self.file and "method" not in self.model_fields_set:
            raise ValueError("targets.file is read only with targets.method=file")
        return self

    @property
    def needs_graph(self) -> bool:
        return self.method in (*GRAPH_METHODS, "joined")

    def in_use(self) -> dict[str, Any]:
        """Less what only another method reads, so that changing that redoes no stage."""
        unread = {
            key for method, keys in _READ_BY_ONE_METHOD.items() if method != self.method for key in keys
        }
        return self.model_dump(mode="json", exclude=unread)


class PretrainedSettings(Settings):
    bert: str = Field("google-bert/bert-base-uncased", min_length=1)
    """The Hugging Face name or the local folder of the model for `targets.method=bert`."""
    elmo: str | None = None
    """The unpacked folder of TensorFlow Hub's `google/elmo/3`, for `targets.method=elmo`."""
    use: str | None = None
    """The unpacked folder of TensorFlow Hub's `google/universal-sentence-encoder/4`, for `targets.method=use`
    and `pairs.encoder=use`."""


class TargetsConfig(Settings):
    """The sections that embedding the targets reads."""

    seed: int
    targets: TargetSettings
    pretrained: PretrainedSettings
    word_vectors: WordVectorSettings
