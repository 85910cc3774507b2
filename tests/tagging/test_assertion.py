"""Sentences that were written to be hard. The tagger is not trained on them, and does not get them all."""

import re

import pytest

from mcn_lib.tagging.tagger import shipped_tagger

# A mention is marked {so}, with the flags it should get after a bar: negated, hypothetical, other.
MARKED = re.compile(r"\{([^|}]+)\|?([nho]*)\}")


def judged(marked):
    tagged = shipped_tagger().tag(MARKED.sub(r"\1", marked))
    for mention in MARKED.finditer(marked):
        start = len(MARKED.sub(r"\1", marked[: mention.start()]))
        yield flags(tagged.status_at(start, start + len(mention[1])))


def flags(assertion):
    return "n" * assertion.negated + "h" * assertion.hypothetical + "o" * (assertion.experiencer == "other")


CASES = {
    "reports": """
        ugh 🤢🤢 {nausea} again
        {Nausea}, {headaches}, awful.
        {Joint pain}
        {Brown discharge} on day 3?
        Had this {rash} for weeks
        Great for {migraines}. Works fast and is cheap.
        {no appetite} since Monday and {nausea}
        {cant sleep} at all on this stuff
        I&#039;ve had <b>{heartburn}</b><br>for days
        I would get {cramps} every night and it would {wake me up}
        I can feel the {pain} in my sleep
        If I eat bread I get {bloated}
        I think the pill caused the {rash}
        I have {headaches}, is that normal?
        As someone who has {asthma}, I love it
        It gave me {hives} (which was awful) and {chills}
        I can't drive or read, and the {vertigo} is constant
    """,
    "negation": """
        no {rash|n} so far
        I haven't had any {headaches|n}, just a {dry mouth}
        i dont have a {fever|n} but i do have {chills}
        NO {PAIN|n} AT ALL
        I have not had any {nausea|n}, {dizziness|n}, {constipation|n}, etc.
        No {fever|n}, {cough|n}, or {sore throat|n}
        No {fever|n}, {chills|n}, {cough|n}
        No {fever|n}, {headache} is bad
        no energy, {headaches}, {nausea}
        no side effects except {diarrhea}
        no {fever|n} and the {cough} is better
        no {pain|n} in my legs or {swelling|n}
        no bumps or {blisters|n}
        no sign of {infection|n}
        no side effects such as {acne|n} or {weight gain|n}
        it didnt make me {drowsy|n}
        It does not cause me {nausea|n}
        I'm not {dizzy|n}
        I am not in {pain|n}
        it never gave me {nausea|n}
        I didn't {feel sick|n}
        never been diagnosed with {asthma|n}
        I don't think I have a {fever|n}
        It doesn't burn nor do I have {pain|n}
        I slept well without any {nightmares|n}
        They ruled out {lupus|n}
        {Lupus|n} was ruled out
        the {nausea|n} never came
        {Fever|n}: none
        I got a {pain|n}-free injection
        I have not had any:¶- {fever|n}¶- {chills|n}¶I do get {cramps}
    """,
    "no negation": """
        the {nausea} never stops
        cream didn't help the {rash}
        I can't stop {coughing}
        it won't stop {itching}
        not only {nausea} but {cramps}
        no relief from the {pain}
        no {pain} relief at all
        no change in my {acne}
        No, {headaches} mostly
        not sure why I get {cramps}
        I have never had {pain} like this
        I never had {acne} until I took it
        I can't chew without {pain}
        it did not cause my {migraines}
        my {acne} is gone
        no more {migraines}!
        I no longer have {heartburn}
        I don't get {cramps} anymore
        I am finally {pain} free
        {rash} - no idea why
    """,
    "doubt": """
        Will this give me {hair loss|h}?
        does anyone get {hives|h} from this
        I have {acne}, could it be {rosacea|h}?
        Will it help my {cough}?
        Is this {rash} normal?
        Is this {eczema|h}?
        I have a cold. What can I take for {headaches}?
        How long will {nausea} last?
        {Flu|h} or a cold?
        call if a {rash|h} shows
        If you get {hives|h}, {fever|h} or {chills|h}, stop at once
        I might have {diabetes|h}
        I think I have {gout|h}
        I'm scared of {weight gain|h} and {hair loss|h}
        I'm worried about the {headaches}
        It raises the risk of {stroke|h} but I only had {nausea}
        I take it to prevent {seizures|h}
        I was tested for {anemia|h}
        The doctor said it could be {shingles|h}
        I read that it causes {insomnia|h}
        I wonder if it is {reflux|h}
        It sounds like it is {dehydration|h}
        I feel like I am going to have a {seizure|h}
    """,
    "general statements": """
        {Nausea|h} is a common side effect
        {Gout|h} is a form of {arthritis|h}
        Low iron can cause {fatigue|h} and {hair loss|h}
        I take iron. {Stress|h} can cause it too.
        People with {asthma|h} should avoid it
        Symptoms include:¶{fever|h}¶{chills|h}
        The liver is the organ that clears drugs from blood. In the end, damage is what brings {jaundice|h}.
        Side effects I had:¶{fever}¶{chills}
    """,
    "people": """
        Dad gets {migraines|o} but I just get {dizzy}
        my son is fine but I have a {rash}
        My son has {asthma|o}. The {cough|o} is worse at night. I am worried about the {wheezing|o}.
        My daughter is 4. I noticed a {rash|o} on her arm.
        My mum started it in May. Terrible {nausea|o}. I get {headaches} myself.
        my dog keeps {vomiting|o}
        I am a mother who has {lupus}
        My fingers bent, like my mother had. The {pain} is less now.
        In my teen years the {acne} was bad
        My wife has no {fever|no}
        My son might have {autism|ho}
        My wife says I {snore}
        My husband thinks it gives me {mood swings}
        I went out with my sister and got a {migraine}
        My husband and I both have a {cough}
        I saw my doctor. She said it was {eczema}.
        I saw the dr. and he put me on it for {anxiety}
        I have a friend who has {lupus|o}
        It was suggested by a friend. Great for {cramps}.
        I have a family history of {stroke|o}
        {Diabetes|o} runs in my family
        some people had {nausea|o}
        Sorry about your {back pain|o}
        You may have {gastritis|ho}
        My sister has {acne|o}. {My skin is dry} too.
    """,
}


@pytest.mark.parametrize("kind", CASES)
def test_most_sentences_get_all_their_flags(kind):
    lines = [line.strip().replace("¶", "\n") for line in CASES[kind].strip().splitlines()]
    wrong = [line for line in lines if list(judged(line)) != [flag for _, flag in MARKED.findall(line)]]
    assert len(wrong) <= 0.25 * len(lines), wrong
