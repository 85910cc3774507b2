"""The folds of a benchmark folder."""

import re

from mcn_lib.errors import InputError
from mcn_lib.files.source import Source
from mcn_lib.files.storage import Location, locate
from mcn_lib.files.unpacking import PACKED
from mcn_lib.linking.examples import ID_FIRST, PHRASE_FIRST, Example, all_examples

TUNING_FOLDS = (0, 1)
"""The only folds on which mcn's own defaults are chosen."""

# Spreadsheets that cannot be read are matched too, so that no fold is skipped in silence.
_EXTENSION = rf"\.(?:tsv|csv|txt|xls[xmb]?|ods|numbers)(?:{'|'.join(map(re.escape, PACKED))})?"
_LAYOUTS = {
    rf"PART_(\d+){_EXTENSION}": PHRASE_FIRST,
    rf"(?!\.|~\$).*fold-(\d+)\.PART{_EXTENSION}": ID_FIRST,
}


def read_folds(folder: Location, encoding: str | None = None) -> dict[int, list[Example]]:
    """Each fold's test examples, by fold number."""
    if folds := _read_part(folder, "test", encoding):
        return folds
    raise InputError(
        f"The benchmark {folder} has no test files, named like test_0.tsv or NAME.fold-0.test.txt."
    )


def read_training_folds(folder: Location, encoding: str | None = None) -> dict[int, list[Example]]:
    """Each fold's training file, or where it has none, the test files of the other folds."""
    tests, given = read_folds(folder, encoding), _read_part(folder, "train", encoding)
    if len(tests) == 1 and not given.keys() >= tests.keys():
        raise InputError(
            f"The benchmark {folder} has one fold and no training file, so there is nothing to learn."
        )
    return {
        fold: given.get(fold) or [example for other in tests if other != fold for example in tests[other]]
        for fold in tests
    }


def _read_part(folder: Location, part: str, encoding: str | None) -> dict[int, list[Example]]:
    root = locate(folder)
    if not root.is_dir():
        raise InputError(f"The benchmark: there is no folder at {root}.")
    folds: dict[int, list[Example]] = {}
    for path in sorted(root.iterdir()):
        for pattern, columns in _LAYOUTS.items():
            if match := re.fullmatch(pattern.replace("PART", part), path.name.lower()):
                source, fold = Source(path, "The benchmark", encoding, "--encoding"), int(match[1])
                if fold in folds:
                    raise source.error(f"is a second {part} file for fold {fold}. Keep one.")
                folds[fold] = all_examples(source, columns)
    return dict(sorted(folds.items()))
