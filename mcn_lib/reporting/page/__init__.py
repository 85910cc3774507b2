"""`mcn report`: one HTML file that needs nothing else."""

import base64
import hashlib
import logging
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib import resources
from string import Template
from typing import Any

from upath import UPath

from mcn_lib.files import storage
from mcn_lib.reporting.destinations import check_report
from mcn_lib.reporting.page.budget import Cell, as_json, clipped, fitted
from mcn_lib.reporting.page.cells import read_cells
from mcn_lib.reporting.page.health import read_health
from mcn_lib.reporting.page.scopes import read_scopes
from mcn_lib.reporting.study import Study
from mcn_lib.spark.progress import watch
from mcn_lib.version import __version__

log = logging.getLogger("mcn")

MOST_BYTES = 9_900_000
MOST_WATCHED = 200


def write_report(study: Study, path: UPath) -> UPath:
    check_report(path)
    storage.make_folder(path.parent)
    with watch(study.spark, "reporting"):
        scopes = read_scopes(study)
        cells, eligible = read_cells(study, scopes)
        facts = {**_about(study), **scopes.as_shown(), "eligible": eligible, "health": read_health(study)}
    content = page(facts, cells)
    with storage.replacing(path) as stream:
        stream.write(content)
    log.info("%s: %.1f MB", path, len(content) / 1e6)
    return path


def page(facts: Mapping[str, Any], cells: Sequence[Cell]) -> bytes:
    """Every list and string in `facts` has a fixed bound, and the cells get the bytes that are left."""
    own = resources.files(__package__)
    scripts = {
        "plotly": resources.files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
        "script": own.joinpath("report.js").read_text("utf-8"),
    }
    hashes = (base64.b64encode(hashlib.sha256(code.encode()).digest()).decode() for code in scripts.values())
    parts = scripts | {
        "allowed_scripts": " ".join(f"'sha256-{digest}'" for digest in hashes),
        "style": own.joinpath("report.css").read_text("utf-8"),
    }
    template = Template(own.joinpath("report.html").read_text("utf-8"))

    def filled(data: Mapping[str, Any]) -> bytes:
        return template.substitute(parts, data=as_json(data)).encode()

    return filled({**facts, **fitted(cells, MOST_BYTES - len(filled(facts)))})


def _about(study: Study) -> dict[str, Any]:
    terminology, settings = study.terminology, study.settings
    watched = study.watch_list[:MOST_WATCHED]
    return {
        "made": datetime.now(UTC).strftime("%Y-%m-%d"),
        "version": __version__,
        "model": study.manifest.model_id,
        "terminology": clipped(f"{terminology.name} {terminology.release or ''}".strip()),
        "organClasses": study.has_organ_classes,
        "notEnglish": study.stored.where("not english").count(),
        "include": sorted(set(settings.include)),
        "minPosts": settings.min_posts,
        "comparator": clipped("; ".join(study.comparator) or "all other drugs", 1000),
        "hasText": settings.text,
        "startsOnDrug": bool(settings.drugs),
        "watchList": [{"id": clipped(id_), "name": clipped(terminology.nodes[id_].name)} for id_ in watched],
    }
