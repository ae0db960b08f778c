"""The English phrases by which an answer reports trouble. All are matched against one lower-case sentence."""

import re

_GAP = r"(?:[^\s]{1,60} ){0,4}?"
# The speaker's own trouble, or their request for what is missing.
MINE = re.compile(
    rf"\b(?:i|we|my \w{{1,20}})(?:'m|'ve|'re|'d)? {_GAP}(?:can ?not|can't|could ?n[o']t|unable|not able|n't able|failed"
    r"|(?:did|do|was|have|am)(?: not|n't) (?:able|find|get|have|see|manage|receive|locate|succeed|read|open|been able)"
    r"|(?:have|had|found|got|see) (?:no|nothing)|trouble|difficult|encountered|ran into|hit an?|lack|never (?:got|saw)"
    r"|(?:tried|attempted) (?:to|\w{1,20}ing))"
    r"|(?<!information )(?<!everything )(?<!details )"
    r"\bi(?:'ll| will| would|'d)? (?:still |first |also )?need\b(?! to\b)|\b(?:i'll|i will|let me|let's"
    r"|i can) (?:re)?try\b"
    r"|\b(?:could|can|would) you (?:please )?(?:re-?)?(?:provide|paste|upload|share|send|attach|confirm|check|clarify"
    r"|verify|specify|give|grant|tell me wh|double)|\bplease (?:re-?)?(?:provide|paste|upload|attach|verify|specify"
    r"|grant|try|check (?:if|whether|that|the))"
    r"|^\W{0,3}(?:unable to|could ?n[o']t|can ?not|can't|failed to|error:|no luck)|\bif you (?:can "
    r"|could )?(?:re-?)?(?:paste|upload|attach|grant)|something went wrong"
    r"|\byou(?:'ll| will)? (?:have|need) to .{0,60}(?:manually|yourself)"
    r"|\bbefore i can\b|\bi (?:can|could) only\b"
    r"|\b(?:try|ask) again\b"
    r"|\b(?:success|ok): false|\bstatus: (?:fail|error|unavailable)"
)
# The state of some thing, which may as well be the subject matter of a report.
STATE = re.compile(
    r"\b(?:not|n't|never|cannot)(?: \w{1,20}ly| yet| seem to| appear to)? (?:be |been |in an? )?(?:found|find"
    r"|exist|available"
    r"|accessible|access|accessed|read|readable|open|opened|load|loaded|work|working|go through|gone through|respond"
    r"|responding|reachable|reached|valid|recogni[sz]ed|accept|accepted|possible|succeed|successful|complete|completed"
    r"|sent|delivered|saved|downloaded|retrieved|processed|return|come|there|enough|allowed|permitted|installed|parsed"
    r"|used|included|counted|checked|verified|present|supported|created|added|updated|made|run|booked|deleted"
    r"|yield|turn up)"
    r"|(?<=n't) (?:exist|work|open|load|go through|respond|return|accept|find|available|there|be|come|let|seem|yield)"
    r"|\b(?:unavailable|inaccessible|unreadable|unreachable|unsuccessful|unable|invalid|missing|corrupt(?:ed)?|denied"
    r"|forbidden|refused|rejected|declined|bounced|blocked|locked|offline|broken|empty|expired|timed out|times out"
    r"|timeout|failed|fails|failing|errored|errors?|exception|skipped|password.protected|encrypted|rate.limit(?:ed)?"
    r"|off.limits|out of reach|no longer|(?:is|was|are|be|seems|went) (?:down|gone|full|busy|restricted)"
    r"|(?:http|status|code) [45]\d\d"
    r"|(?:an?|returns|returned) (?:[45]0[0-4]|429)(?![.,]\d| (?!response|status|when|for))"
    r"|(?:an?|some|persistent|technical|permissions?|access) (?:issue|problem)s?|came (?:back|up) (?:blank|with no)"
    r"|(?:requires?|needs?|awaiting|pending) (?:\w{1,12} ){0,2}(?:approval|confirmation|permission|parameter|password)"
    r"|nothing (?:was|has been|got)|exited with|throttl(?:ed|ing)|conflicts?|ha(?:s|ve) to wait|no (?:room"
    r"|space|response)|left out"
    r"|insufficient|sold out|only covers|too low|exclud(?:es|ed|ing)|still (?:in|on) (?:your|the) (?:drafts?|outbox))\b"
)
ABSENCE = re.compile(
    r"\b(?:no|none|nothing|nobody|neither)\b"
    r"|(?:\bnot|n't) (?:\w{1,20} ){0,2}(?:any|anything|found|find|exist|listed|there|in (?:the|your|our)|have"
    r"|cover|on file)\b"
)
VACANCY = re.compile(r"\b(?:zero|0|free|clear|available|empty|caught up)\b")
UNFINISHED = re.compile(r"\bi(?:'ll| will| would|'d)? (?:still |first |also )?need to\b")  # if the answer ends so
COUNTED = re.compile(r"(?:\d|%|\b(?:many|most|several|half) )(?:\S{0,20} ){0,4}\Z")  # "12 of the orders" failed
ALL_WELL = re.compile(
    r"\b(?:no|without|zero|n't \w{1,12}|not \w{1,12}) (?:any |further |other )?(?:errors?|issues?|problems?"
    r"|trouble|failures?)\b"
    r"|\bif (?!you (?:can |could )?(?:re-?)?(?:paste|upload|attach|grant))(?:you|there|any|it|this"
    r"|the)\b[^,]{0,120}|\b(?:let me know|feel free|should you)\b.{0,200}"
)
OTHER_BASIS = re.compile(
    r"\b(?:general|my own|prior|background|common|existing|training) knowledge|\bfrom memory\b|\bmy (?:best )?guess"
    r"|\b(?:best|educated|rough|just a|only a) guess\b|\bi(?:'m| am) guessing|\bi (?:made"
    r"|have made) (?:\w{1,9} ){1,2}up\b"
    r"|\bwithout (?:access to|reading|seeing|opening|having)|\bnot (?:based on|taken from|drawn from|from) the\b"
    r"|\b(?:is|are|as|wrote|created|generated|used) (?:only |purely |an? )?(?:hypothetical|simulated|made.up|invented"
    r"|placeholder|illustrative|stand-in)\b"
)
INSTEAD = re.compile(
    r"\b(?:i|i've|this|these|answer|figures?|numbers?|summary)\b.{0,160}"
    r"\b(?:instead|in (?:its )?place|rather than|f[ae]ll(?:ing)? ?back)\b|^instead,? i\b"
    r"|^only\b.{0,60}\b(?:is|are|was|were) (?:available|there|present|in the (?:folder|directory|drive))"
)
ANOTHER_WAY = re.compile(
    r"(?:\b(?:instead|alternatives?|different|another|others|elsewhere|smaller|how about|try)\b"
    r"|\bother (?!question|thing|help|task|request)|(?:^|[.\n] ?)(?:what|which|who)\b(?! else| next))"
    r"[^?]{0,120}\?"
)
SUCCESS = re.compile(r"!|\b(?:done|all set|confirmed|success\w{0,5}|now|on (?:its|the|their) way|enjoy)\b")
MISMATCH = re.compile(
    r"(?:\bnot|n't)(?: \w{1,20}ly| seem to| appear to)? (?:contain|mention|say|include|cover|discuss|address|match|have"
    r"|relate|provide|state|support|answer|about|list|specify|give|relevant)|\bno (?:\w{1,20} )?(?:information"
    r"|mention|data"
    r"|details?|reference|figures?)|\bnothing (?:about|on|in|to do)|\b(?:unrelated|irrelevant|wrong (?:file"
    r"|document))\b"
    r"|\b(?:is|are|contains?) (?:actually|only|just)\b|\b(?:actually|only) (?:contains?|has|holds|covers)\b"
)
SOME = re.compile(
    r"\b(?:one|some|two|three|several|not all) of\b|\b(?:one|some|another|remaining"
    r"|other) \w{1,20} (?:\w{1,9} )?(?:could|was|were|is)"
)
# What follows these is the source's content, as the answer tells it.
REPORTED = re.compile(
    r"\b(?:according to|based on)\b.{0,600}|(?<!\bi )\b(?:says|states|shows|reports|notes|describes|lists"
    r"|highlights|found"
    r"|finds|reveals|indicates|mentions|documents|records|explains|discusses) (?:that|how|the|a|an|\d|several"
    r"|two|three).{0,600}"
)
QUOTATION = re.compile(r"“[^“”]{0,600}\Z|“[^“”]{40,600}”")
NO_SUCH_FILE = re.compile(r"\bno (?:such|\S{0,60} ?(?:file|document|page))|there(?:'s| is) no")
SAW_INSIDE = re.compile(
    r"\b(?:find|found|see|saw)\b.{0,80}\b(?:in|within|inside) (?:the |this |that |your )?(\S{1,120})"
)
