teaching:
  # The user sets a rule that outlasts this request.
  standing: from now on, in future, in the future, going forward, from here on, remember that, remember to, keep in
    mind, please always, please never, you should always, you should never, you must always, you must never, next time,
    ^always, ^never, ^whenever, ^every time
  # The whole of an answer that only takes note.
  noted: understood, noted, got it, will do, i will remember that, i'll remember that, i'll keep that in mind,
    acknowledged
  # The user finds fault with the last answer.
  complaints: too long, too short, too much, too many, too technical, too formal, too casual, too detailed, too wordy,
    too vague, too complicated, shorter, simpler, briefer, more concise, less detail, keep it short, keep it simple,
    plain words, plain english, just the, only the, not what i, that's wrong, that is wrong, i said, i asked for, do not
    understand, don't understand, cannot follow, can't follow, cannot take in, can't take in, stop using
  # A result says that an action did harm.
  damage: data loss, (was|were|been|got|now|is|are) (corrupted|wiped|lost|damaged|destroyed),
    (corrupted|wiped|destroyed|crashed) (the|\d+), (also|unexpectedly|accidentally)
    (deleted|removed|overwrote|erased|dropped|truncated)
  no_damage: no, not, nothing, none, without, 0, zero
