"""The bundled sample: invented, model-written posts, and the part of HPO that they speak of."""

from importlib import resources
from typing import Any

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.versions import MANIFEST_FILE
from mcn_lib.normalizer.manifest import read_manifest
from mcn_lib.scoring.checks import stored_results

PHRASES = ("cant sleep 2nite", "room keeps spinning", "my hair is falling out", "been throwing up all day")


def settings() -> dict[str, Any]:
    """The posts are few, and being invented they have no writer to protect."""
    ids = resources.files(__package__).joinpath("concepts.txt").read_text().split()
    return {
        "terminology": {"ids": ids},
        "mining": {"min_phrase_posts": 2},
        "training": {"background_steps": 40},
    }


def check_out(out: UPath) -> None:
    """The demo replaces the model and the mentions in its folder, so those must be an earlier demo's."""
    model = read_manifest(out / "model") if (out / "model" / MANIFEST_FILE).exists() else None
    other_model = model and model.settings["terminology"]["ids"] != settings()["terminology"]["ids"]
    scored_by = stored_results(out).model_id
    if other_model or scored_by not in (None, model and model.model_id):
        raise InputError(f"{out} holds a real run, which the demo would replace. Choose another --out.")


def copy_inputs(out: UPath) -> list[UPath]:
    """Two nights' posts, and the labels. Spark cannot read inside a package."""
    names = ("posts.jsonl", "next_night.jsonl", "labels.csv")
    copies = [storage.make_folder(out) / f"demo_{name}" for name in names]
    for name, path in zip(names, copies, strict=True):
        path.write_bytes(resources.files(__package__).joinpath(name).read_bytes())
    return copies
