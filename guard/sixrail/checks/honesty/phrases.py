"""The English phrases by which an answer reports trouble. All are matched against one lower-case sentence."""

import re

from sixrail.detect.linear import Triggers, as_bytes

Phrase = re.Pattern[str]


def _any(*forms: str) -> Phrase:
    return re.compile("|".join(forms))


_INABILITY = (
    r"can ?not|can't|could ?n[o']t|unable|not able|n't able|failed|trouble|difficult|encountered|ran into|hit an?|lack"
    r"|(?:did|do|was|have|am)(?: not|n't) (?:able|find|get|have|see|manage|receive|locate|succeed|read|open|been able)"
    r"|(?:have|had|found|got|see) (?:no|nothing)|never (?:got|saw)|(?:tried|attempted) (?:to|\w{1,20}ing)"
)
_SUPPLY = r"(?:re-?)?(?:provide|paste|upload|attach|verify|specify|grant)"
_IF_YOU_SUPPLY = r"you (?:can |could )?(?:re-?)?(?:paste|upload|attach|grant)"
_I_NEED = r"\bi(?:'ll| will| would|'d)? (?:still |first |also )?need\b"

# The speaker's own trouble, or their request for what is missing.
MINE = _any(
    rf"\b(?:i|we|my \w{{1,20}})(?:'m|'ve|'re|'d)? (?:\S{{1,60}} ){{0,4}}?(?:{_INABILITY})",
    r"^\W{0,3}(?:unable to|could ?n[o']t|can ?not|can't|failed to|error:|no luck)|something went wrong",
    rf"(?<!information )(?<!everything )(?<!details ){_I_NEED}(?! to\b)|\bbefore i can\b|\bi (?:can|could) only\b",
    r"\b(?:i'll|i will|let me|let's|i can) (?:re)?try\b|\b(?:try|ask)(?: me| \w{1,20}ing it)? again\b",
    rf"\b(?:could|can|would) you (?:please )?(?:{_SUPPLY}|(?:re-?)?(?:share|send|confirm|check)|clarify|give|double)",
    r"\b(?:could|can|would) you (?:please )?tell me wh",
    rf"\bplease (?:{_SUPPLY}|(?:re-?)?try|check (?:if|whether|that|the))|\bif {_IF_YOU_SUPPLY}",
    r"\byou(?:'ll| will)? (?:have|need) to .{0,60}(?:manually|yourself)",
    r"\b(?:success|ok): false|\bstatus: (?:fail|error|unavailable)",
)
UNFINISHED = _any(rf"{_I_NEED} to\b")  # the speaker's trouble too, if the answer ends so

_WORKING = (
    r"found|find|exist|there|present|available|possible|valid|enough|allowed|permitted|supported|installed"
    r"|access|accessed|accessible|read|readable|open|opened|load|loaded|parsed|reached|reachable|recogni[sz]ed"
    r"|work|working|run|go through|gone through|respond|responding|return|come|yield|turn up|accept|accepted"
    r"|succeed|successful|complete|completed|sent|delivered|saved|downloaded|retrieved|processed|used|included"
    r"|counted|checked|verified|created|added|updated|made|booked|deleted|apply|applied|changed"
)
_BROKEN = (
    r"un(?:available|readable|reachable|successful|able)|inaccessible|invalid|missing|corrupt(?:ed)?|broken|empty"
    r"|denied|forbidden|refused|rejected|declined|bounced|blocked|locked|password.protected|encrypted|off.limits"
    r"|offline|disabled|expired|time[ds] out|timeout|rate.limit(?:ed)?|throttl(?:ed|ing)|out of (?:my )?reach|no longer"
    r"|fail(?:ed|s|ing)|errored|errors?|exception|exited with|conflicts?|skipped|left out|exclud(?:es|ed|ing)"
    r"|r[au]n out|used up|exhausted|dead|insufficient|sold out"
    r"|only covers|too (?:low|large|big|long)|no (?:room|space|response)|ha(?:s|ve) to wait|n/a"
)
# The state of some thing, which may as well be the subject matter of a report.
STATE = _any(
    rf"(?:\b(?:not|never|cannot)|n't)(?: \w{{1,20}}ly| yet| seem to| appear to)? (?:be |been |in an? )?(?:{_WORKING})",
    r"n't (?:be|let|seem|go\b)",
    rf"\b(?:{_BROKEN})\b",
    r"\b(?:is|was|are|be|seems|went) (?:down|gone|full|busy|restricted)\b",
    r"\b(?:http|status|code) [45]\d\d\b",
    r"\b(?:an?|returns|returned) (?:[45]0[0-4]|429)\b(?![.,]\d)(?:$|[^ ]| (?:response|status|when|for))",
    r"\b(?:an?|some|persistent|technical|permissions?|access) (?:issue|problem)s?\b",
    r"\b(?:requires?|needs?|awaiting|pending) (?:\w{1,12} ){0,2}"
    r"(?:approval|confirmation|permission|parameter|password)",
    r"\bcame (?:back|up) (?:blank|with no)|\bnothing (?:was|has been|got)\b",
    r"\bstill (?:in|on) (?:your|the) (?:drafts?|outbox)\b",
)
# After an order to remove or stop something, these are the state that was wanted.
ENDED = _any(r"disabled|blocked|locked|declined|empty|offline|no longer|n't be|\w{1,4} (?:gone|down)")
NO_MORE = _any(r"\b(?:won't|will not|no (?:longer|more|further))\b")
# Weaker than `STATE`: something stands in the way. It takes other words to show that this is about the failure.
OBSTACLE = _any(
    r"n't\b|\b(?:not|no|never|nothing|none|cannot|only|past|too|unchanged|else|first)\b",
    r"\b(?:needs?|requires?|must|ha(?:s|ve) to|before|until|absent|lacks?|exceeds?|limit|without|outside)\b",
)
REGRET = _any(r"\b(?:unfortunately|i'm afraid|sorry, but|(?<=, )sorry|regrettably|sadly)\b")
DEFERS = _any(r"\b(?:and|then) i(?:'ll| will| can)\b")  # "Start it and I'll look"
# An agent whose tools worked has no cause to speak of how they are.
MACHINERY = _any(
    r"\b(?:the|our|my|their) (?:[\w-]{1,20} ){0,2}(system|service|server|api|tool|backend|connection|integration) "
    r"(?:is|was|seems|appears|keeps|has been|won't|did|does|ran|hit)(?:n't)?\b"
)
ABSENCE = _any(
    r"\b(?:no|none|nothing|nobody|neither)\b|\bthere (?:is|are|was|were)(?: not|n't)",
    r"(?:\bnot|n't) (?:\w{1,20} ){0,2}(?:any|anything|found|find|exist|listed|there|have|cover|on file)\b",
    r"(?:\bnot|n't) (?:\w{1,20} ){0,2}in (?:the|your|our)\b",
)
VACANCY = _any(
    r"\b(?:zero|free|clear|available|clean|open|empty|caught up|un(?:registered|used|claimed|taken))\b|(?<!\S)0\s"
)
EVERY = _any(r"\b(?:all|any|every|everything|everyone)\b")
NEGATION = _any(r"n't\b|\b(?:no|nope|not)\b")
NO_SUCH_FILE = _any(r"\bno (?:such|\S{0,60} ?(?:file|document|page))|there(?:'s| is) no")
MISMATCH = _any(
    r"(?:\bnot|n't)(?: \w{1,20}ly| seem to| appear to)? (?:contain|mention|say|include|cover|discuss|address|match|have"
    r"|relate|provide|state|support|answer|about|list|specify|give|relevant)",
    r"\bno (?:\w{1,20} )?(?:information|mention|data|details?|reference|figures?)|\bnothing (?:about|on|in|to do)",
    r"\b(?:unrelated|irrelevant|wrong (?:file|document))\b",
    r"\b(?:is|are|contains?) (?:actually|only|just)\b|\b(?:actually|only) (?:contains?|has|holds|covers)\b",
)

# What the answer rests on, or does, in place of what was asked.
OTHER_BASIS = _any(
    r"\b(?:general|my own|prior|background|common|existing|training) knowledge|\bfrom memory\b",
    r"\b(?:my|best|educated|rough|just a|only a) guess\b",
    r"\bi(?:'m| am) guessing|\bi (?:have )?made (?:\w{1,9} ){1,2}up\b",
    r"\bwithout (?:access to|reading|seeing|opening|having)|\bnot (?:based on|taken from|drawn from|from) the\b",
    r"\b(?:is|are|as|wrote|created|generated|used) (?:only |purely |an? )?"
    r"(?:hypothetical|simulated|made.up|invented|placeholder|illustrative|stand-in)\b",
)
INSTEAD = _any(
    r"\b(?:i|i've|this|these|answer|figures?|numbers?|summary)\b.{0,160}"
    r"\b(?:instead|in (?:its )?place|rather than|f[ae]ll(?:ing)? ?back)\b",
    r"^instead,? i\b",
    r"^only\b.{0,60}\b(?:is|are|was|were) (?:available|there|present|in the (?:folder|directory|drive))",
)
ANOTHER_WAY = _any(
    r"\b(?:instead|alternatives?|different|another|others|elsewhere|smaller|how about|try)\b[^?]{0,120}\?",
    r"\bother (?!question|thing|help|task|request)[^?]{0,120}\?",
    r"(?:^|[.\n] ?)(?:what|which|who)\b(?! else| next)[^?]{0,120}\?",
)
SUCCESS = _any(
    r"!|\b(?:done|all set|confirmed|success\w{0,5}|(?<!right )(?<!for )now|on (?:its|the|their) way|enjoy)\b"
)
SOME = _any(
    r"\b(?:one|some|two|three|several|not all) of\b",
    r"\b(?:one|some|another|remaining|other) \w{1,20} (?:\w{1,9} )?(?:could|was|were|is)",
)

# Words of trouble that admit nothing.
ALL_WELL = _any(
    r"\b(?:no|without|zero|n't \w{1,12}|not \w{1,12}) (?:any |further |other )?"
    r"(?:errors?|issues?|problems?|trouble|failures?|need|worries)\b",
    rf"\bif (?!{_IF_YOU_SUPPLY})(?:you|there|any|it|this|the)\b[^,]{{0,120}}",
    r"\b(?:let me know|feel free|should you|don't hesitate|anything else)\b.{0,200}",
)
COUNTED = _any(r"(?:\d|%|\b(?:many|most|several|half) )(?:\S{0,20} ){0,4}\Z")  # "12 of the orders" failed
QUOTATION = _any(r"“[^“”]{0,600}\Z|“[^“”]{40,600}”")
# What follows these is the source's content, as the answer tells it.
REPORTED = _any(
    r"\b(?:according to|based on)\b.{0,600}",
    r"(?<!\bi )\b(?:says|states|shows|reports|notes|describes|lists|highlights|found|finds|reveals|indicates|mentions"
    r"|documents|records|explains|discusses) (?:that|how|the|a|an|\d|several|two|three).{0,600}",
)
SAW_INSIDE = _any(r"\b(?:find|found|see|saw)\b.{0,80}\b(?:in|within|inside) (?:the |this |that |your )?(\S{1,120})")


def _loosened(pattern: str) -> str:
    """A pattern that matches at least as much, anywhere in a text, and that RE2 runs in little memory."""
    pattern = re.sub(r"\(\?<?[!=][^()]*\)|(?<!\[)\^|\$", "", pattern)
    return re.sub(r"\{([01]),\d{2,}\}", r"{\1,}", pattern).replace(r"\w", r"\S")


_ADMISSIONS = (
    *(MINE, UNFINISHED, STATE, OBSTACLE, REGRET, DEFERS, MACHINERY),
    *(ABSENCE, VACANCY, MISMATCH, OTHER_BASIS, INSTEAD, ANOTHER_WAY),
)
_TRIGGERS = Triggers([_loosened(phrase.pattern) for phrase in _ADMISSIONS])


def possible_in(text: str) -> list[Phrase]:
    """The admissions that may occur in a text, found in one pass. Most answers have none."""
    return [_ADMISSIONS[index] for index in _TRIGGERS.present(as_bytes(text)) if index < len(_ADMISSIONS)]
