"""The settings of the `report` section that say what a drug's name stands for."""

from mcn_lib.settings import Settings


class DrugSettings(Settings):
    drug_names: dict[str, str | None] = {}
    """Drug names to add or correct, each with its ingredients, as in `{zorvax: sertraline + caffeine}`. Give
    null for a name that is not a drug."""
    rxnorm: str | None = None
    """A release of RxNorm, the UMLS or OMOP's vocabularies, as a folder or a zip, to take drug names from."""
