"""The wordings that give a mention a role.

They are matched against a sentence in lower case with no apostrophes, and with a space on each side of every word
and mark. There, each other mention is the word PROBLEM, and each drug's name is DRUG.
"""

import re


def _cue(wordings: str) -> re.Pattern[str]:
    """Each line is one wording, which a further indented line continues. `~` stands for any one word or none."""
    unwrapped = wordings.strip().replace("\n" + 8 * " ", "")
    lines = (line.strip().replace("~ ", r"(?:\w+ )?") for line in unwrapped.splitlines())
    return re.compile(f"(?<= )(?:{'|'.join(lines)})(?= )")


_MEDICINE = r"(?:drugs?|meds?|medications?|medicines?|pills?|tablets?|shots?|injections?|infusions?|dose|dosage|cream)"
_THE_DRUG = rf"(?:DRUG|(?:this|these|the|my|that) ~ (?:DRUG|{_MEDICINE}|stuff|product|supplements?))"
_IT = rf"(?:{_THE_DRUG}|it|this|them)"
_SIDE_EFFECT = r"(?:side ?-? ?[ae]ff?ects?|adverse \w+|(?:bad|allergic|severe|terrible|horrible) reactions?)"
# A look-behind has one length, so "no bad" and "any negative" each need their own.
_NOT_DENIED = "".join(
    rf"(?<! {denial} {between})"
    for denial in ("no", "any", "without", "zero")
    for between in ("", *(rf"\w{{{length}}} " for length in range(3, 11)))
)
_SOME_SIDE_EFFECT = rf"{_NOT_DENIED}(?<! positive )(?<! good )(?<! even ){_SIDE_EFFECT}"
_OTHER_CAUSES = (
    r"PROBLEM|surgery|operation|accident|injury|damage|stress|hormones|pregnancy|infection|disease"
)
_BE = r"(?:is|are|was|were|has|have|had|seems?|seemed)(?: been| to be| to have)?"
_TAKING = r"(?:taking|using|starting|applying|being on|going on|stopping|coming off|increasing)"

# Before a mention, with only the rest of a noun phrase or a list between.
TAKEN_FOR = _cue(
    r"""
    (?<!except )(?<!up )(?<!worse )(?<!out )(?<!ready )(?<!hospital )(?<!room )(?<!er )for
    to (?:treat|help|control|manage|relieve|prevent|combat|ease|reduce|stop|fight|alleviate|lower
        |calm)(?: me)?(?: with)?
    (?:diagnosed|dx|dxd) ~ (?:with|as)|history of|treatment of|(?:suffer|suffered|struggled|battled
        |lived) ~ (?:from|with)
    (?:prescribed|given|started|put on|take|took|taking|use|using) ~ ~ ~ ~ (?:because of|due to
        |because i ha(?:d|ve))
    (?:used to|use to) (?:get|have|be|suffer)
    """
)
EASED = _cue(
    r"""
    (?:help|relieve|cure|ease|eliminate|control|alleviate|improve|prevent)(?:s|d|ed|led)?(?: me)?(?: ~ ~ with)?
    (?:reduce|decrease|lessen|resolve)(?:s?|e?d (?:my|the|all))|(?:it|has|DRUG) ~ (?:reduced|decreased|lessened)
    (?:helping|relieving|controlling|reducing|easing|stopping|lowering)(?: me)?(?: ~ ~ with)?
    (?<!i )(?:stops|stopped|lowers|lowered|calms|calmed|kills|killed|fixed|healed|cleared|clears|keeps
        |kept) (?:up |down )?(?:my|the|all)
    (?:gets?|got|getting|gotten) rid of|(?:takes?|took|taken|taking) (?:away|care of|the edge off)
        |clear(?:s|ed) up
    (?:works?|worked|working|effective|great|good|wonderful|amazing|excellent|wonders|best) ~ ~ (?:for|against)
    (?:works?|worked) ~ (?:on|with)|(?:relief|free) (?:from|of)|(?:improvement|reduction|decrease) in
        |no more|fewer|less|(?:keeps|kept|stops|stopped) me from (?:having|getting)
    """
)
# Before a mention, anywhere in its clause.
CAUSED = _cue(
    rf"""
    {_SIDE_EFFECT}(?: \S+){{0,9}}? (?:but|just|except|other than|besides|exception of)|{_SOME_SIDE_EFFECT}
        |down ?sides?|drawbacks?|cons|reaction (?:of|was)
    (?:gave|gives|give|giving|given) me(?! ~ (?:{_MEDICINE}|DRUG|this|something|prescription|samples?
        |relief|back) )
    (?:made|makes|make|making|left|leaves) (?:me|my|you)|(?:kept|keeps) me(?! from (?:having|getting) )
    caus(?:es|ing)|caused(?! by)|(?:did|does|can|to|will|would) cause|brought on(?! by)|worsen(?:ed|s)
        |aggravated
    only ~ (?:problems?|issues?|complaint|negative|thing i ~ noticed)|withdrawals?
    (?:stop|stopped|quit|discontinued?|off) ~ ~ (?:because of|due to)
    """
)
CAME_WITH_IT = _cue(
    rf"""
    (?:after|since|while|when|whenever|time|once|within \S+ \w+ of|(?:hours?|days?|weeks?|months?) (?:of
        |into)) (?:i |ive |im )?~ (?:{_TAKING}|(?:started|start|began)(?! to)|take|took|stopped)
    (?:after|since|within) (?:the |my |a |about |only |just )*\S+ ~ (?:doses?|pills?|tablets?|injections?
        |shots?|infusion|application|use)
    with ?in \S+ (?:seconds|minutes|hours|days)|(?:seconds|minutes|hours) of
    (?:after|since) {_THE_DRUG}|while on|(?:hours?|days?|weeks?|months?) on {_IT}|the first (?:few |couple[ ]
        |two )?(?:of )?(?:days?|weeks?|night)
    (?<!when i )(?:started|began|starting|begun) (?:to )?(?:hav|get|experienc|feel|notic|develop)\w*
        |(?<!had )developed|broke out|ended up
    (?<!was )experienc(?:e|ed|ing)|noticed|became|at first|initially|since then|did get|have gotten
    """
)

# After a mention, or after the list that it is in.
WENT = _cue(
    rf"""
    (?:{_BE} )?~ ~ (?:gone(?! (?:\w+ )?up )|disappear(?:ed)?|vanished|improved|improving|better|lessened
        |decreased|reduced|subsided|eased)
    (?:{_BE} )?~ (?:stops|stopped|ceased|cleared|resolved|lifted|diminished|under control|controlled|manageable
        |less|fewer|calmed)
    ~ (?:went|goes|go|going) (?:away|down)|free|relief|away|at bay
    """
)
PUT_DOWN_TO_IT = _cue(
    rf"""
    (?:\S+ ){{0,5}}(?:from|caused by|due to|because of|thanks to) (?:{_TAKING} )?{_IT}
    ~ ~ ~ ~ ~ (?:after|since) (?:i |ive )?~ (?:{_TAKING}|started|take|took|began|commenced)
    ~ ~ ~ (?:after|since) (?:{_THE_DRUG}|(?:the |my )?(?:first|second|each|every) {_MEDICINE})
    ~ ~ ~ (?:for |in |during )?the first (?:few |couple |two )?(?:of )?(?:days?|weeks?|months?)
    (?:, )?~ ~ ~ (?:is|as|was|are|were) (?:a|the|my) ~ {_SIDE_EFFECT}
    """
)
WORSE = _cue(r"~ ~ ~ worse|~ worsened")
LINGERED = _cue(
    r"""
    ~ ~ (?:came back|comes back|returned|returns?|for (?:\w+ ){0,3}years|all my life|since i was)
    """
)

# Anywhere before a mention, or before its cue.
EARLIER = _cue(
    r"""
    before|prior to|years ago|for (?:\w+ ){0,3}years|always (?:had|been)|used to|still|without
        |other (?:meds?|drugs?|medications?)
    """
)
DENIED = _cue(
    r"""
    (?:not|no|never|nothing|didnt|doesnt|dont|hasnt|isnt|wasnt|wont|barely|hardly|stopped|hoping|hope|would
        |could|can|will)
    """
)
NOT_OF_THIS_CASE = _cue(
    r"""
    may|might|could|warned|supposed|read|heard|trials?|patients|people|in danger of|thought ~ would
    others|(?:other|different|another|previous|last|every) ~ (?:ones?|meds?|drugs?|medications?|medicines?)|tried
    """
)
SPEAKS_OF_OTHERS = _cue(r"(?:some|many|people|others|users) ~ (?:experienc|get|hav|report)\w*|read about")
IS_LISTED = _cue(r"(?:is|are|was) (?:listed|a (?:possible|known|common))")
# Just before a verb of causing, as its subject.
OTHER_CAUSE = _cue(
    rf"""
    (?:{_OTHER_CAUSES})(?: (?:from|in|of|to)(?: \w+){{1,2}})?(?:(?: ,)? (?:wh?ich|that))?
        (?: (?:has|have|had|is|was|would|will|can|also|then|really))*(?= $)
    """
)
LONG_AGO = _cue(r"in (?:19|20)\d\d|years ago|in my (?:teens|twenties|youth)|as a (?:child|kid|teen\w*)")
TAKING_IT = _cue(rf"{_THE_DRUG}|this|{_TAKING}|took|take|started|dose|{_SIDE_EFFECT}")
NAMES_IT = _cue(_THE_DRUG)
RELIEVED = _cue(
    r"""
    better|relief|relieved|helped|helps|improved|improvement|gone|went away|amazing|wonderful|miracle
        |increase in|increased energy
    """
)
SOUGHT_HELP = _cue(
    r"""
    before|prior|prescribed|put me on|gave me (?:an? |this )?(?:injection|shot|DRUG)|so (?:i )?(?:took|take
        |tried|started|asked|went)
    """
)
GAVE_UP = _cue(
    r"""
    (?:had to|have to|will|going to|am|im|i) ~ (?:stop|stopping|stopped|quit|discontinued?)
        (?! (?:my job|work|working|smoking|drinking) )|never again
        |not worth
    """
)
OF_SIDE_EFFECTS = _cue(_SOME_SIDE_EFFECT)
