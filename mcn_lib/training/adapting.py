"""Training the adapter that ships with the default encoder."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from upath import UPath

from mcn_lib.encoders.adapter import save_adapter
from mcn_lib.encoders.network import Network
from mcn_lib.encoders.sentence import SentenceEncoder
from mcn_lib.encoders.settings import EncoderSettings
from mcn_lib.files import storage
from mcn_lib.terminology.background import background_findings, background_ontology
from mcn_lib.terminology.wordings import entries
from mcn_lib.terminology.wordings.attaching import attach
from mcn_lib.training.examples import Contexts
from mcn_lib.training.groups import Group
from mcn_lib.training.loop import NETWORK_FOLDER, Job, train
from mcn_lib.training.settings import TrainingSettings
from mcn_lib.training.syllabus import Syllabus

STEPS = 2000

_LEARNING_RATE = 2e-4
_FINDINGS = 2500
# Shipped weights may hold nothing of anyone's posts, so these stand in for the words that posts put around terms.
_BEFORE = """i have,i had,i get,i got,it gave me,it caused,severe,mild,some,slight,terrible,horrible,really bad,extreme
,constant,occasional,still,at first,at the start,first week,after a few days,also,and,major,awful,very,now,sometimes"""
_AFTER = """at first,for the first few weeks,all the time,since starting it,on this drug,every day,again,after a month
,at times,most days,initially,for a while,on these tablets,since i started,now,lately,as well,in the beginning"""


def fit_adapter(out: Path, *, steps: int = STEPS, seed: int = 0, withheld: Collection[str] = ()) -> None:
    """`withheld` names entries to leave out, for a benchmark."""
    settings = TrainingSettings(background_steps=steps, learning_rate=_LEARNING_RATE, ranks=1)
    contexts = Contexts(*([words.strip() for words in side.split(",")] for side in (_BEFORE, _AFTER)))
    attachment = attach(background_ontology(), [name for name in entries() if name not in withheld])
    findings = sorted(background_findings(), key=lambda concept: -len(concept.terms))[:_FINDINGS]
    base = SentenceEncoder(EncoderSettings())
    with tempfile.TemporaryDirectory() as name:
        folder = UPath(name)
        Syllabus.of(findings, attachment).write(folder, base, contexts, settings, seed)
        train(
            Job(
                folder,
                folder,
                storage.make_folder(folder / "fit"),
                [steps],
                settings,
                seed,
                half_precision=True,
            ),
            Group(),
        )
        save_adapter(base.weights(), Network.load(Path(name, "fit", NETWORK_FOLDER)).encoder.weights(), out)
