"""The table of signals. docs/outputs.md describes each column."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from mcn_lib.reporting.disproportion import MEASURES, PAIR, SIZES, TALLIED_BY, disproportion, tally
from mcn_lib.reporting.shards import EPOCH, UNDATED, Shard, summed

if TYPE_CHECKING:  # workers import this module, and need none of that
    from mcn_lib.reporting.study import Level, Study
    from mcn_lib.reporting.survey import Survey

SIGNALS = pa.schema(
    dict.fromkeys((*PAIR, "name", "organ_class", "groups"), pa.string())
    | dict.fromkeys(("signal", "serious", "labelled", "indication", "watched"), pa.bool_())
    | dict.fromkeys(SIZES, pa.int64())
    | dict.fromkeys(("expected", *MEASURES), pa.float64())
    | dict.fromkeys(("serious_cases", "taken_for"), pa.int64())
    | {"first_seen": pa.date32(), "first_run": pa.int32()}
)

_merged_about = partial(summed, by=PAIR, least=("first_day", "first_run"))


def is_signal(pairs: pd.DataFrame, min_cases: int) -> pd.Series:
    return (pairs.cases >= min_cases) & (pairs.ic_low > 0)


def compared(
    study: "Study",
    survey: "Survey",
    level: "Level" = "concept",
    role: str | None = "reaction",
    until: int | None = None,
) -> Callable[[], pd.DataFrame]:
    """Every drug and concept that has a case, with `signal`. With `until`, only the posts that had come by that run."""
    question = partial(_tally, _counted_for(study, level), role, until, study.comparator)
    tallied = survey.ask(question, partial(summed, by=TALLIED_BY))

    def table() -> pd.DataFrame:
        pairs = disproportion(*tallied())
        ids = set(pairs.concept_id) if level == "concept" else study.mentioned
        named = pairs.merge(study.described(ids), on="concept_id")
        return named.assign(signal=is_signal(named, study.settings.min_posts))

    return table


def signals(study: "Study", survey: "Survey", level: "Level" = "concept") -> Callable[[], pd.DataFrame]:
    """Every pair, however rare. A group is serious, or labelled, if all that was reported of it is."""
    days = {run.run: (run.finished.date() - EPOCH).days for run in study.manifest.runs}
    question = partial(_about, _counted_for(study, level), study.serious, study.labels, days)
    pairs, about = compared(study, survey, level), survey.ask(question, _merged_about)

    def table() -> pd.DataFrame:
        found = pairs().merge(*about(), on=PAIR)
        return found.assign(
            serious=found.not_serious == 0,
            labelled=(found.unlabelled == 0).astype("boolean").where(found.drug.isin(list(study.labels))),
            indication=found.taken_for >= found.cases.clip(lower=study.settings.min_posts),
            first_seen=found.first_day.to_numpy().astype("datetime64[D]").astype(object),
        )[SIGNALS.names]

    return table


def are_unlabelled(labels: Mapping[str, Set[str]], drugs: pd.Series, ids: pd.Series) -> pd.Series:
    """False for a drug with no label."""
    found = [drug in labels and id_ not in labels[drug] for drug, id_ in zip(drugs, ids, strict=True)]
    return pd.Series(found, drugs.index, bool)


def _counted_for(study: "Study", level: "Level") -> pd.DataFrame | None:
    return (
        None
        if level == "concept"
        else pd.DataFrame(study.counted_for(level), columns=["mentioned", "concept_id"])
    )


def _hits(shard: Shard, counted_for: pd.DataFrame | None) -> pd.DataFrame:
    links = shard.links[shard.links.drug != ""].rename(columns={"concept_id": "mentioned"})
    return links.assign(concept_id=links.mentioned) if counted_for is None else links.merge(counted_for)


def _tally(
    counted_for: pd.DataFrame | None,
    role: str | None,
    until: int | None,
    comparator: Sequence[str],
    shard: Shard,
) -> list[pd.DataFrame]:
    hits = _hits(shard, counted_for)
    hits = hits[hits.role == role] if role else hits
    return [tally(hits if until is None else hits[hits.first_run <= until], comparator)]


def _about(
    counted_for: pd.DataFrame | None,
    serious: Set[str],
    labels: Mapping[str, Set[str]],
    run_days: Mapping[int, int],
    shard: Shard,
) -> list[pd.DataFrame]:
    grave = shard.cases.loc[shard.cases.serious, ["post", "drug", "serious"]]
    hits = _hits(shard, counted_for).merge(grave, how="left", on=["post", "drug"])
    is_reaction = hits.role == "reaction"
    rows = hits[[*PAIR, "reporter"]].assign(
        not_serious=is_reaction & ~hits.mentioned.isin(serious),
        unlabelled=is_reaction & are_unlabelled(labels, hits.drug, hits.mentioned),
        taken_for=hits.role.isin(["indication", "benefit"]) | hits.is_treated,
        serious_cases=is_reaction & hits.serious.notna(),
    )
    once = rows.groupby([*PAIR, "reporter"]).max().astype("int64").groupby(PAIR).sum()
    day = hits.day.where(hits.day != UNDATED, hits.first_run.map(run_days))
    firsts = {"first_run": hits.first_run, "first_day": day}
    earliest = hits[PAIR].assign(
        **{n: of.where(is_reaction, UNDATED).astype("int64") for n, of in firsts.items()}
    )
    return [once.join(earliest.groupby(PAIR).min()).reset_index()]
