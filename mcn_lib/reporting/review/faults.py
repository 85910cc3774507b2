"""A sheet with any fault is refused whole."""

from mcn_lib.errors import InputError
from mcn_lib.files import storage

_MOST_FAULTS_LISTED = 10


def check_sheet(file: storage.Location, faults: list[str], has_decisions: bool) -> None:
    if faults:
        more = [f"and {len(faults) - _MOST_FAULTS_LISTED:,} more"] * (len(faults) > _MOST_FAULTS_LISTED)
        lines = [
            f"The review {file} was refused, and nothing was saved:",
            *faults[:_MOST_FAULTS_LISTED],
            *more,
        ]
        raise InputError("\n  ".join(lines))
    if not has_decisions:
        raise InputError(f"The review {file} holds no decisions. Fill in its column `decision`, and save it.")
