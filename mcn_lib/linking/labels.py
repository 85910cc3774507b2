"""The user's labelled phrases."""

import logging

from mcn_lib.errors import InputError
from mcn_lib.linking.examples import Example, read_examples
from mcn_lib.linking.settings import LabelSettings
from mcn_lib.terminology import Terminology
from mcn_lib.terminology.notes import Notes, listing
from mcn_lib.terminology.user_ids import resolve
from mcn_lib.text.tokens import plain_text

log = logging.getLogger("mcn")


def read_labels(settings: LabelSettings, terminology: Terminology) -> list[Example]:
    """With retired ids followed to their replacements."""
    if settings.file is None:
        return []
    examples = read_examples(settings.file, "The labels", settings.encoding, "labels.encoding")
    if wordless := sum(not any(map(str.isalnum, plain_text(example.phrase))) for example in examples):
        raise InputError(
            f"The labels {settings.file}: {wordless:,} phrases have no letter or digit. Remove them."
        )
    ids = {example.concept_id for example in examples}
    current = resolve(terminology, sorted(ids), f"The labels {settings.file}", Notes(()), skip=True)
    if unknown := sorted(id_ for id_ in ids if len(current[id_]) != 1):
        problem = (
            f"The labels {settings.file}: no one concept of {terminology.name} has the id {listing(unknown)}."
        )
        if len(unknown) == len(ids):
            raise InputError(f"{problem} Its ids look like {terminology.concepts[0].concept_id}.")
        if settings.unknown_ids == "error":
            raise InputError(f"{problem} Correct that, or set labels.unknown_ids=skip.")
        log.warning("%s Those rows are skipped.", problem)
    return [Example(phrase, current[id_][0]) for phrase, id_ in examples if len(current[id_]) == 1]
