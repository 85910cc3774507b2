"""Drug names, in a post's `drug` column or in its text, as their ingredients."""

from mcn_lib.reporting.drugs.entries import How, Resolution, ingredients
from mcn_lib.reporting.drugs.names import DrugNames, Named, load_drug_names
from mcn_lib.reporting.drugs.settings import DrugSettings

__all__ = ["DrugNames", "DrugSettings", "How", "Named", "Resolution", "ingredients", "load_drug_names"]
