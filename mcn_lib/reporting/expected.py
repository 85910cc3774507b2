"""The reactions that each drug is known for, from the user's table or from its label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.lines import checked_lines
from mcn_lib.files.source import Source
from mcn_lib.files.unpacking import open_archive, visible_members
from mcn_lib.reporting.lists.label_files import DrugOf, openfda_labels, plain_label
from mcn_lib.reporting.lists.label_text import Annotate, reactions_in
from mcn_lib.reporting.lists.names import concept_names
from mcn_lib.reporting.lists.own import ENCODING_SETTING, ListedConcepts
from mcn_lib.reporting.serious import SeriousSettings, serious_events
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.wordings import entries

_WHAT = "report.expected"
_TABLES, _TEXTS = (".csv", ".tsv", ".xlsx"), (".txt", ".md")
_TABLE_HEADER = re.compile(r'"?drug"? *[\t,;]|.*[\t,;] *"?drug"? *(?:[\t,;]|$)', re.IGNORECASE)
_VAGUE_WORD = re.compile(
    r"\b(?:abnormal\w*|atypical|problem)\b|^(?:\w+ )?(?:disorder|disease)s?(?: of|$)", re.I
)
_MOST_KINDS = 30
_VAGUE = """Addictive behavior|Arrhythmia|Arthritis|Autoimmune disorder|Bacterial infection|Bleeding|Cancer
|Cognitive impairment|Compulsive behavior|Depressed level of consciousness|Disinhibition|Edema|Fungal infection
|Gait disturbance|Gastrointestinal inflammation|Hypersensitivity|Impairment of activities of daily living|Infection
|Inflammation|Injury|Involuntary movements|Muscle weakness|Neoplasm|Pain|Parasitic infection|Sensory disturbance
|Swelling|Viral infection|Visual impairment"""


class ExpectedSettings(SeriousSettings):
    expected: str | None = None
    """Each drug's expected reactions: a table of `drug` and `concept`, openFDA's labels, a label's text in a file
    named after its drug, or a folder of these."""


def load_expected(
    settings: ExpectedSettings, terminology: Terminology, drug_of: DrugOf, annotate: Annotate
) -> dict[str, frozenset[str]]:
    """A drug with no label has no key. A label is not read if `drug_of` gives None for its names."""
    if settings.expected is None:
        return {}
    named, labels = defaultdict[str, set[str]](set), list[tuple[str, str]]()
    listed = ListedConcepts(terminology)
    for source in _sources(storage.locate(settings.expected), settings.encoding):
        if _suffix(source) == ".json":
            labels += openfda_labels(replace(source, encoding=None), drug_of)
        elif not _is_a_table(source):
            labels += plain_label(source, drug_of)
        else:
            assert source.path is not None
            for name, concept_id in listed.by("drug", source.path, _WHAT, settings.encoding):
                if drug := drug_of(name):
                    named[drug].add(concept_id)
    if labels:
        found = reactions_in((text for _, text in labels), terminology, annotate)
        for drug, text in labels:
            named[drug] |= found[text]
    covered = _Coverage(terminology, settings).of
    return {drug: frozenset(id_ for top in tops for id_ in covered(top)) for drug, tops in named.items()}


class _Coverage:
    """It errs towards unlabelled, since a reaction that is wrongly called known is looked at by nobody."""

    def __init__(self, terminology: Terminology, settings: SeriousSettings) -> None:
        self._terminology, self._serious = terminology, serious_events(terminology, settings)
        self._everyday = concept_names(terminology).all_called(entries())
        self._vague = concept_names(terminology).all_called(_VAGUE.split("|"))
        self._known: dict[str, set[str]] = {}

    def of(self, top: str) -> set[str]:
        if top not in self._known:
            barred = self._serious.listed if top in self._serious.concepts else self._serious.concepts
            below = {top} if self._is_vague(top) else self._terminology.descendants([top], barred)
            self._known[top] = below & self._terminology.by_id.keys()
        return self._known[top]

    def _is_vague(self, top: str) -> bool:
        """A level of MedDRA is never vague, since only a user's table can name one."""
        if not (concept := self._terminology.by_id.get(top)):
            return False
        kinds = self._everyday & self._terminology.descendants([top])
        return top in self._vague or len(kinds) > _MOST_KINDS or bool(_VAGUE_WORD.search(concept.name))


def _sources(path: UPath, encoding: str | None) -> Iterator[Source]:
    if not path.exists():
        raise InputError(f"{_WHAT}: there is no file or folder at {path}.")
    files = [path]
    if path.is_dir():
        inside = (name for name, size in storage.contents(path).items() if size is not None)
        # Hidden files, and the locks that Excel leaves beside an open workbook.
        files = [path / name for name in sorted(inside) if not re.search(r"(^|/)(\.|~\$)", name)]
    if not files:
        raise InputError(f"{_WHAT}: the folder {path} is empty.")
    for file in files:
        source = Source(file, _WHAT, encoding, ENCODING_SETTING)
        members = [source]
        if source.suffix == ".zip":
            with open_archive(source) as archive:
                members = [replace(source, member=member.filename) for member in visible_members(archive)]
        for member in members:
            if _suffix(member) not in (".json", *_TABLES, *_TEXTS):
                raise member.error("is not read. Save a label as plain text, and a table as xlsx or CSV.")
            if len(members) > 1 and _suffix(member) != ".json" and _is_a_table(member):
                raise member.error("is a table in a zip with other files. Unpack it first.")
            yield member


def _suffix(source: Source) -> str:
    return PurePosixPath(source.name).suffix.lower()


def _is_a_table(source: Source) -> bool:
    """A spreadsheet saves tab-separated tables as .txt."""
    if _suffix(source) in _TABLES:
        return True
    return bool(
        _TABLE_HEADER.match(next((line.strip() for line in checked_lines(source) if line.strip()), ""))
    )
