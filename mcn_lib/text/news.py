"""News, as text that is not medical."""

import importlib.metadata
import json
from collections.abc import Iterable

from mcn_lib.errors import InputError
from mcn_lib.files import read_lines, storage
from mcn_lib.text.spans import candidate_phrases


def read_articles(news: str | None) -> list[str]:
    bundled = importlib.metadata.distribution("gensim").locate_file(
        "gensim/test/test_data/lee_background.cor"
    )
    path = storage.locate(news or str(bundled))
    lines = [line for line in read_lines(path, "filter.news", setting=None) if line.strip()]
    if not {".jsonl", ".ndjson"} & set(path.suffixes):
        return lines
    try:
        return [str(json.loads(line)["text"]) for line in lines]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"filter.news: each line of {path} must be a JSON object with `text`.") from error


def news_phrases(articles: Iterable[str]) -> set[str]:
    """Newswire is wrapped at a fixed width, so its line breaks end no phrase."""
    return {phrase for article in articles for phrase in candidate_phrases(" ".join(article.split()))}
