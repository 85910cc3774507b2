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
    """For `joined`: the weight of a concept's neighbours, where its own terms have 1."""
    dimensions: int = Field(128, ge=2)
    """For `deepwalk`, `node2vec`, `line` and `harp`: the size of a target."""
    walks_per_concept: PositiveInt = 10
    """How many walks start at each concept."""
    walk_length: int = Field(20, ge=2)
    """Concepts in a walk."""
    window: PositiveInt = 5
    """How many steps apart two concepts of a walk still count as neighbours."""
    epochs: PositiveInt | None = None
    """For `deepwalk`, `node2vec`, `harp`: passes over the walks. Unset: 2, or 1 past 50 million steps. Few get more."""
    p: PositiveFloat = 1.0
    """For `node2vec`: a step back to the previous concept has the weight 1/p."""
    q: PositiveFloat = 0.5
    """For `node2vec`: a step to a concept that is no neighbour of the previous one has the weight 1/q."""
    line_order: Literal["both", "first", "second"] = "both"
    """For `line`: close if joined by an edge (first), if their neighbours are alike (second), or half of each."""
    line_epochs: PositiveInt = 100
    """For `line`: passes over the edges."""
    coarsest: int = Field(100, ge=2)
    """For `harp`: the graph is collapsed until at most this many of its vertices have an edge."""
    file: str | None = None
    """For `file`: ready-made vectors in word2vec format, with concept ids for words. Binary if named `.bin`."""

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
    """For `targets.method=bert`: a Hugging Face model, or a folder holding one."""
    elmo: str | None = None
    """For `targets.method=elmo`: the folder of `google/elmo/3` from TensorFlow Hub, unpacked."""
    use: str | None = None
    """For `targets.method=use` and `pairs.encoder=use`: the same of `google/universal-sentence-encoder/4`."""


class TargetsConfig(Settings):
    """The sections that embedding the targets reads."""

    seed: int
    targets: TargetSettings
    pretrained: PretrainedSettings
    word_vectors: WordVectorSettings
