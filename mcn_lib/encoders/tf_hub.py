"""The Universal Sentence Encoder and ELMo, in the form that TensorFlow Hub publishes them."""

import importlib.util
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from upath import UPath

from mcn_lib.encoders.batches import batches_by_length
from mcn_lib.errors import InputError
from mcn_lib.files import storage

_PUBLISHED_AS = {"use": "google/universal-sentence-encoder/4", "elmo": "google/elmo/3"}
_WORDS_PER_BATCH = 1024


def hub_folder(name: str, location: str | None) -> UPath:
    """The folder that `pretrained.<name>` names, checked without the seconds that importing TensorFlow takes."""
    published = f"Download {_PUBLISHED_AS[name]} from TensorFlow Hub, unpack it, and name its folder."
    if location is None:
        raise InputError(f"pretrained.{name} is not set. {published}")
    folder = storage.locate(location)
    if not (folder / "saved_model.pb").is_file():
        raise InputError(f"pretrained.{name}: {folder} is no folder with a saved_model.pb. {published}")
    if importlib.util.find_spec("tensorflow") is None:
        raise InputError(
            f'pretrained.{name} needs tensorflow. Install it from a clone of mcn with: pip install ".[tf-hub]"'
        )
    return folder


def import_tensorflow() -> Any:
    # torch's CUDA build loads Triton late, and Triton crashes the process if TensorFlow came first.
    with suppress(ImportError):
        importlib.import_module("triton")
    return importlib.import_module("tensorflow")


class HubEncoder:
    """`name` is `use` or `elmo`. The model is loaded on first use."""

    def __init__(self, name: str, location: str | None) -> None:
        self.name, self._folder = name, hub_folder(name, location)

    @cached_property
    def dimensions(self) -> int:
        return self._embed(["pain"]).shape[1]

    def fingerprint(self) -> str:
        return storage.digest(self.name, storage.content_digest(self._folder))

    def encode(self, phrases: Sequence[str]) -> np.ndarray:
        """A batch holds phrases with equally many words, so that ELMo's mean takes in no padding."""
        vectors = np.empty((len(phrases), self.dimensions), dtype=np.float32)
        words = [phrase.split() or [""] for phrase in phrases]
        for batch in batches_by_length([range(len(own)) for own in words], _WORDS_PER_BATCH):
            vectors[batch] = normalize(self._embed([" ".join(words[row]) for row in batch]))
        return vectors

    def loaded(self, threads: int | None) -> "HubEncoder":
        """Load it now, after which its folder may go."""
        tf = import_tensorflow()
        if threads:
            # TensorFlow refuses once it has run anything, and then keeps the threads that it has.
            with suppress(RuntimeError):
                tf.config.threading.set_intra_op_parallelism_threads(threads)
        _ = self.dimensions
        return self

    def save(self, folder: Path) -> None:
        with storage.local_copy(self._folder) as local:
            shutil.copytree(local, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)

    @cached_property
    def _embed(self) -> Callable[[list[str]], np.ndarray]:
        tf = import_tensorflow()
        with storage.local_copy(self._folder) as local:
            # ELMo is a module of TensorFlow 1, whose graph for inference has no tags.
            tags: list[str] | None = [] if (local / "tfhub_module.pb").exists() else None
            try:
                model = tf.saved_model.load(str(local), tags=tags)
            except (OSError, RuntimeError, ValueError, tf.errors.OpError) as error:
                cause = str(error).strip().splitlines()[0]
                raise InputError(f"pretrained.{self.name}: cannot load {self._folder}. {cause}") from error
        call = self._entry_point(model)
        return lambda phrases: call(tf.constant(phrases)).numpy()

    def _entry_point(self, model: Any) -> Callable[[Any], Any]:
        signature = model.signatures.get("default")
        if self.name == "elmo" and signature is not None and "elmo" in signature.structured_outputs:
            # The model owns the variables, so the function must keep it alive.
            return lambda texts: model.signatures["default"](texts)["default"]
        if self.name == "use" and callable(model):
            return model
        raise InputError(
            f"pretrained.{self.name}: {self._folder} does not have the signature of {_PUBLISHED_AS[self.name]}."
        )
