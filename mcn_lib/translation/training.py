"""`mcn translator`: from labelled or mined pairs to a model folder."""

from upath import UPath

from mcn_lib.errors import InputError
from mcn_lib.files import storage
from mcn_lib.files.stages import Workspace
from mcn_lib.linking.examples import Example
from mcn_lib.linking.labels import read_labels
from mcn_lib.normalizer.manifest import check_writable
from mcn_lib.spark.progress import watch
from mcn_lib.terminology import Terminology
from mcn_lib.translation.folder import write_translator
from mcn_lib.translation.settings import TranslationTrainingConfig
from mcn_lib.translation.texts import formal_texts, lay_texts
from mcn_lib.translation.translator import Translator
from mcn_lib.translation.vectors import Vectors, load_vectors, train_vectors


def make_translator(
    terminology: Terminology,
    out: UPath,
    mined: str | None,
    posts: str | None,
    config: TranslationTrainingConfig,
) -> Translator:
    """`mined` is the output folder of `mcn mine`, and `posts` are for training word vectors."""
    check_writable(out)
    examples = read_labels(config.labels, terminology)
    if mined is not None:
        pairs = Workspace(storage.locate(mined), terminology.fingerprint).finished("mining/pairs", "mcn mine")
        examples += [
            Example(**row) for row in storage.read_table(pairs.folder, list(Example._fields)).to_pylist()
        ]
    with watch(None, "translator"):
        translator = Translator.train(terminology, examples, _vectors(terminology, posts, config), config)
    write_translator(out, translator)
    return translator


def _vectors(
    terminology: Terminology, posts: str | None, config: TranslationTrainingConfig
) -> Vectors | None:
    settings = config.translation
    reads_posts = settings.vectors in ("cbow", "glove") and settings.text == "posts"
    if reads_posts and posts is None:
        raise InputError(
            f"translation.vectors={settings.vectors} needs text. Give --posts, or set translation.text=definitions."
        )
    if posts is not None and not reads_posts:
        raise InputError(
            "--posts is read only with translation.vectors=cbow or glove, and translation.text=posts."
        )
    if settings.vectors == "one-hot":
        return None
    if settings.vectors == "file":
        return load_vectors(str(settings.file), config.word_vectors.max_words)
    texts = formal_texts(terminology.concepts, config) if posts is None else lay_texts(posts, config)
    return train_vectors(texts, settings, config.seed)
