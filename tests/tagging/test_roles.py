"""Sentences that were written to be hard. The tagger is not trained on them, and does not get them all."""

import re

from mcn_lib.tagging.tagger import shipped_tagger

ROLES = {
    "It cured my [insomnia].": "benefit",
    "My [insomnia] is completely gone.": "benefit",
    "It helps with the [pain] but makes me [dizzy].": "benefit reaction",
    "It made my [headache] go away.": "benefit",
    "It did not help my [pain].": "indication",
    "I was put on it to help with [pain] and [insomnia].": "indication indication",
    "I take it for [migraine], and it gave me a [rash].": "indication reaction",
    "It made my [insomnia] much worse.": "reaction",
    "Side effects were [nausea], a dry mouth and a [rash].": "reaction reaction",
    "No side effects except [nausea].": "reaction",
    "No side effects, and my [pain] is gone.": "benefit",
    "No side effects with the [insomnia] I have.": "unclear",
    "I took it for two weeks with awful [nausea] from this drug.": "reaction",
    "After the second dose I had a [rash].": "reaction",
    "Before I started taking it I had a [rash].": "unclear",
    "I have had [insomnia] for ten years.": "indication",
    "It gave me [nausea]. Anyway. How I hate [nausea].": "reaction reaction",
}
ENDS_IN_A_REACTION = {
    "The accident left me with [back pain].": False,
    "I have [arthritis], which causes [stiffness].": False,
    "It gave me [nausea], which caused [vomiting].": True,
    "[Nausea], made me [dizzy].": True,
    "It keeps me from having [seizures].": False,
    "It keeps me [awake].": True,
    "A positive side effect: my [acne] is gone.": False,
    "I see that [hair loss] is listed as a side effect.": False,
    "I noticed that some people get [nausea].": False,
    "I developed [acne] in 1999.": False,
    "At school I developed [acne]. Last spring I found this drug.": False,
    "I started in May. Soon I developed [acne]. I dislike this drug.": True,
}


def roles(marked):
    tagged = shipped_tagger().tag(re.sub(r"[][]", "", marked))
    places = (match.span() for match in re.finditer(r"\[.*?\]", marked))
    return [tagged.status_at(start - 2 * n, end - 2 * n - 2).role for n, (start, end) in enumerate(places)]


def test_most_sentences_get_all_their_roles():
    wrong = [text for text, wanted in ROLES.items() if roles(text) != wanted.split()]
    assert len(wrong) <= len(ROLES) / 3, wrong


def test_what_has_another_cause_time_or_owner_is_mostly_no_reaction():
    wrong = [text for text, is_one in ENDS_IN_A_REACTION.items() if (roles(text)[-1] == "reaction") != is_one]
    assert len(wrong) <= 0.25 * len(ENDS_IN_A_REACTION), wrong
