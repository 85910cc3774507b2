"""What the tagger can say of a span."""

from typing import Literal, get_args

Role = Literal["reaction", "indication", "benefit", "unclear"]
"""What a problem is to a drug."""

FactKind = Literal[
    "death",
    "hospital",
    "danger",
    "disability",
    "defect",
    "pregnancy",
    "overdose",
    "misuse",
    "stopped",
    "recovered",
    "ineffective",
    "dose",
    "onset",
    "age",
    "sex",
]
"""What a case report holds beside its problems."""

ROLES: tuple[Role, ...] = get_args(Role)
FACT_KINDS: tuple[FactKind, ...] = get_args(FactKind)

# The network's columns for a token. Those of the flags are log-odds, and the others go through a softmax.
OUTSIDE, BEGINS, GOES_ON = range(3)
PLACE = slice(0, 3)
ROLE = slice(PLACE.stop, PLACE.stop + len(ROLES))
FLAGS = slice(ROLE.stop, ROLE.stop + 3)
"""Negated, hypothetical, and someone else's."""
FACT = slice(FLAGS.stop, FLAGS.stop + 1 + len(FACT_KINDS))
"""The first is for no fact."""
