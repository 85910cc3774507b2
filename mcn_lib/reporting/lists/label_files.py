"""The sections of drug labels that tell of harm, from openFDA's JSON or from plain text."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from mcn_lib.files.lines import checked_lines, open_text
from mcn_lib.files.source import Source
from mcn_lib.terminology.wordings.attaching import name_key

DrugOf = Callable[[str], str | None]

# Labels of drugs sold over the counter have their reactions in the last two.
_FIELDS = (
    "boxed_warning",
    "warnings",
    "warnings_and_cautions",
    "adverse_reactions",
    "stop_use",
    "when_using",
)
_NUMBER = r"\W*(?:\d+(?:\.\d+)?\W*)?"
_HARM = re.compile(
    rf"""{_NUMBER}(?:(?:boxed\ |special\ )?warnings?(?:\ (?:and|&)\ precautions(?:\ for\ use)?)?
    |adverse\ (?:reactions|effects)|undesirable\ effects|(?:possible\ )?side\ effects)[\s*#-]*(?::|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER = re.compile(
    rf"""{_NUMBER}(?:(?:therapeutic\ )?indications?(?:\ (?:and|&)\ usage)?|uses|purpose|contraindications?|description
    |dosage\ (?:and\ administration|forms\ and\ strengths)|posology\ and\ method\ of\ administration|directions
    |drug\ interactions|interaction\ with\ other\ medicinal\ products[\w\ ]*|use\ in\ specific\ populations
    |fertility,\ pregnancy\ and\ lactation|clinical\ (?:pharmacology|studies)|pharmacological\ properties
    |nonclinical\ toxicology|how\ supplied[\w\ /]*|patient\ counseling\ information|medication\ guide|overdosage
    |(?<=4\.9\ )overdose)[\s*#-]*(?::|$)""",
    re.IGNORECASE | re.VERBOSE,
)


def plain_label(source: Source, drug_of: DrugOf) -> Iterator[tuple[str, str]]:
    """The drug that the file is named after, and its text. Of a whole label, only the sections on harm."""
    if not (drug := drug_of(PurePosixPath(source.name).stem.replace("_", " "))):
        return
    lines = [line.strip() for line in checked_lines(source)]
    kept, is_wanted = [], not any(_HARM.match(line) for line in lines) or not any(map(_OTHER.match, lines))
    for line in lines:
        is_wanted = bool(_HARM.match(line)) or (is_wanted and not _OTHER.match(line))
        kept += [line] * is_wanted
    if not any(kept):
        raise source.error("has no text on adverse reactions or warnings.")
    yield drug, "\n".join(kept)


def openfda_labels(source: Source, drug_of: DrugOf) -> Iterator[tuple[str, str]]:
    """Each drug with a label's text. The file is a download or an answer of the API, a list of labels, or one."""
    with open_text(source, strict=True) as stream:
        text = stream.read().removeprefix("\ufeff")
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        raise source.error("is not valid JSON, or is cut short.") from None
    records = whole.get("results", [whole]) if isinstance(whole, dict) else whole
    labels = [
        (names, harm)
        for record in (records if isinstance(records, list) else ())
        if isinstance(record, dict) and isinstance(names := record.get("openfda"), dict)
        if _strings(names, "generic_name", "brand_name") and (harm := _strings(record, *_FIELDS))
    ]
    if not labels:
        raise source.error(
            "holds no openFDA label that has openfda.generic_name or openfda.brand_name, and adverse reactions or "
            "warnings."
        )
    for names, harm in labels:
        yield from ((drug, "\n\n".join(harm)) for drug in _drugs(names, drug_of))


def _drugs(names: dict[str, Any], drug_of: DrugOf) -> set[str]:
    """A brand counts only where it stays its own drug: "Ibuprofen PM" must not lend its label to ibuprofen."""
    generic = {drug for name in _strings(names, "generic_name") if (drug := drug_of(name))}
    has_generic = bool(_strings(names, "generic_name"))
    brands = ((name, drug) for name in _strings(names, "brand_name") if (drug := drug_of(name)))
    return generic | {drug for name, drug in brands if not has_generic or name_key(drug) == name_key(name)}


def _strings(record: dict[str, Any], *fields: str) -> list[str]:
    values = (value if isinstance(value := record.get(field), list) else [value] for field in fields)
    return [item for items in values for item in items if isinstance(item, str) and item.strip()]
