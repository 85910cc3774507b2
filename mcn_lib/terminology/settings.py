"""The `terminology` section of the config."""

from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from mcn_lib.files.source import Encoding
from mcn_lib.settings import Settings

DIALECTS = {"us": "900000000000509007", "gb": "900000000000508004"}


class TerminologySettings(Settings):
    # YAML reads a bare SNOMED or MedDRA code as a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    semantic_types: list[str] = Field(default=[])
    """Keep only concepts of these semantic types. `mcn terminology` lists the ones there are."""
    descendants_of: list[str] = Field(default=[])
    """Keep only the concepts with these ids, and the narrower concepts below them."""
    ids: list[str] = Field(default=[])
    """Keep only the concepts with these ids."""
    ids_file: str | None = None
    """A file of more ids to keep. It is a text file with one on each line, or a table with a `concept_id`
    column."""
    synonyms_file: str | None = None
    """Your own synonyms: a CSV, TSV or xlsx table with the columns `concept_id` and `synonym`."""
    unknown_ids: Literal["error", "skip"] = "error"
    """What to do with an id in `ids`, `ids_file` or `synonyms_file` that the terminology lacks. Skipped
    ids are counted in the summary."""
    encoding: Encoding | None = None
    """The encoding of your own terminology table, `ids_file` and `synonyms_file`, such as `cp1252`, if it is
    not UTF-8."""
    dotted_ids: bool = False
    """Set this if a plain table's ids really look like `932.006`, and the point is not a thousands
    separator."""
    vocabularies: list[str] = Field(default=[])
    """The sources to read from UMLS or OMOP, such as `MDR` in UMLS or `SNOMED` in OMOP. If the list is empty,
    mcn reads all of UMLS, or OMOP's standard concepts. With your own table, name the one UMLS source that its
    ids come from, which matters only for MetaMap's output."""
    source_codes: bool = False
    """Whether the concept ids are the codes of the one source in `vocabularies`, instead of the ids of UMLS
    or OMOP."""
    umls_max_restriction: int | None = Field(default=None, ge=0)
    """Leave out the UMLS sources whose licence restriction level (SRL) is above this."""
    extensions: list[str] = Field(default=[])
    """The folders or zips of SNOMED CT extensions to add to the release."""
    language_refsets: list[str] = Field(default=list(DIALECTS), min_length=1)
    """The dialects whose preferred terms name SNOMED CT's concepts, with the first choice first. Each is
    `us`, `gb` or a language reference set's id."""
    meddra_encoding: Encoding | None = None
    """The encoding of MedDRA's `.asc` files, if it is not UTF-8. Western European releases use `cp1252`."""
    max_unpacked_gb: float = Field(default=30, gt=0)
    """Refuse a file of an RF2, UMLS, MedDRA or OMOP release that unpacks to more than this."""
    max_obo_mb: float = Field(default=1000, gt=0)
    """Refuse an OBO file that unpacks to more than this. It is parsed in memory."""

    @field_validator("ids", "descendants_of", mode="before")
    @classmethod
    def _keeps_its_zeros(cls, ids: object) -> object:
        if isinstance(ids, list) and any(isinstance(id_, float) for id_ in ids):
            raise ValueError("put quotes around an id with a point, or 250.10 is read as 250.1")
        return ids
