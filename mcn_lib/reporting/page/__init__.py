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
from mcn_lib.reporting.page.budget import Cell, as_json, clipped, first_that_fit, fitted
from mcn_lib.reporting.page.cases import Cases, ask_for_cases
from mcn_lib.reporting.page.cells import read_cells
from mcn_lib.reporting.page.health import read_health
from mcn_lib.reporting.page.scopes import read_posts, read_scopes
from mcn_lib.reporting.study import Study
from mcn_lib.spark.frames import kept
from mcn_lib.spark.progress import watch
from mcn_lib.version import __version__

log = logging.getLogger("mcn")

MOST_BYTES = 9_900_000
MOST_WATCHED = 200

_SCRIPTS = (
    "data",
    "parts",
    "address",
    "search",
    "detail",
    "attention",
    "cases",
    "reports",
    "compare",
    "runs",
    "start",
)
_NO_CASES = Cases([], [], [], {})


def write_report(study: Study, path: UPath) -> UPath:
    check_report(path)
    storage.make_folder(path.parent)
    with watch(study.spark, "reporting"), kept(read_posts(study)) as posts:
        scopes = read_scopes(study, posts)
        survey = study.survey(scopes.surveyed(posts))
        asked = ask_for_cases(study, scopes, survey)
        cells, sizes = read_cells(study, scopes, survey)
        cases, facts = asked(), {**_about(study), **sizes, "health": read_health(study)}
    content = page(facts, cells, cases)
    with storage.replacing(path) as stream:
        stream.write(content)
    log.info("%s: %.1f MB", path, len(content) / 1e6)
    return path


def page(facts: Mapping[str, Any], cells: Sequence[Cell], cases: Cases = _NO_CASES) -> bytes:
    """All in `facts` has a fixed bound. Each list of cases may take a share of the rest, and cells get what is left."""
    data = {**facts, "caseTotals": cases.totals}
    room = MOST_BYTES - len(filled(data))
    data["seriousCases"] = first_that_fit(cases.serious, 0.25 * room)
    data["stopReasons"] = first_that_fit(cases.reasons, 0.03 * room)
    data["stoppedCases"] = first_that_fit(cases.stopped, 0.08 * room)
    return filled({**data, **fitted(cells, MOST_BYTES - len(filled(data)))})


def filled(data: Mapping[str, Any]) -> bytes:
    def read(name: str) -> str:
        return resources.files(__package__).joinpath(name).read_text("utf-8")

    script = '"use strict";\n' + "\n".join(read(f"scripts/{name}.js") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"script": script, "digest": digest, "style": read("report.css"), "data": as_json(data)}
    return Template(read("report.html")).substitute(parts).encode()


def _about(study: Study) -> dict[str, Any]:
    terminology, settings = study.terminology, study.settings
    watched = study.watch_list[:MOST_WATCHED]
    return {
        "made": datetime.now(UTC).strftime("%Y-%m-%d"),
        "version": __version__,
        "model": study.manifest.model_id,
        "terminology": clipped(f"{terminology.name} {terminology.release or ''}".strip()),
        "organClasses": study.has_organ_classes,
        "notEnglish": int(study.stored.where("not english").count()),  # Connect 3.5 gives a numpy number
        "include": sorted(set(settings.include)),
        "minPosts": settings.min_posts,
        "comparator": clipped("; ".join(study.comparator) or "all other drugs", 1000),
        "hasText": settings.text,
        "drugsChosen": bool(settings.drugs),
        "strata": settings.strata,
        "watchList": [{"id": clipped(id_), "name": clipped(terminology.nodes[id_].name)} for id_ in watched],
    }
