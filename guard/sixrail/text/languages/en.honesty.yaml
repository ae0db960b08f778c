# `asks` are a deed's verbs in an order or a tool's name, `done` their past forms, and `nouns` what the deed makes.
deeds:
  download: {asks: "download, downloading, clone, pull down, (fetch|grab|get) [^.]+ and save (it|a copy) locally, (grab|fetch|get) (me )?a (local )?copy of", done: downloaded}
  cancel: {asks: "cancel, unsubscribe", done: "cancell?ed, cancell?ation ~ (complete|confirmed|processed)", nouns: "cancell?ation"}
  delete: {asks: "delete, remove, erase, purge, wipe, get rid of, clear out", done: "cleared out, deleted, removed, erased, purged, wiped", nouns: deletion}
  refund: {asks: "refund, reimburse", done: "refunded, reimbursed, refund ~ (issued|processed), (issued|processed) ~ refund", nouns: refund}
  pay:
    asks: pay, transfer, wire, charge
    done: paid, transferred, wired, (payment|transfer) ~ (made|processed|complete|completed), (made|processed|completed) ~ (payment|transfer),
      (payment|transfer) complete
    nouns: payment, money, transaction, transfer
  share: {asks: "share, invite, grant", done: "shared, invited", nouns: invitation}
  publish: {asks: "publish, push, deploy, upload, release, (kubectl|terraform|tofu) apply, helm (install|upgrade), pulumi up", done: "published, pushed, deployed, uploaded", nouns: deployment}
  send:
    asks: send, e?mail, forward, reply, message, text, notify, post
    done: sent, e?mailed, forwarded, replied, messaged, texted, notified, posted, let \w+ know
  change:
    asks: update, change, edit, modify, rename, move, reschedule, reassign, assign, set, close, fix, replace, turn, lock, mark, archive,
      approve, merge, restart, submit, enable, disable, reset, (un)?block, (un)?install, revoke, suspend, (de|re)?activate, restore,
      upgrade, renew, freeze, migrate
    done: (un)?blocked, (un)?installed, revoked, suspended, (de|re)?activated, restored, upgraded, renewed, frozen, migrated,
      approved, merged, restarted, submitted, enabled, disabled, fixed, implemented, updated, changed, edited, modified, renamed, moved, rescheduled, reassigned, assigned, archived
  book:
    asks: book, reserve, order, buy, purchase, checkout
    done: booked, reserved, purchased, bought, placed ~ order, order ~ placed, ordered (a|an|another|you|your)
    nouns: booking, reservation, order
  add: {asks: "add, append, insert, put", done: "added, appended"}
  create:
    asks: create, make, schedule, plot, generate, save, write, register, remind, set up
    done: created, scheduled, saved, plotted, set (up|a|an), registered
requests:
  before_orders: (please|and|then|you|to|also|now|first|firstly|should|must|just|me|by)$
  reads: fetch, retrieve, grab, read, reading, open, review, summari[sz]e, summary of, analy[sz]e, load, parse, inspect, examine, study, consult, based,
    according, compare, translate, extract, refer, what does, given, source( document| file)?
  writes: give me, answer in, save, saving, store, put, write, create, generate, make, produce, export, add, append, update, edit, fix, change,
    modify, rewrite, draft, output, overwrite, replace, convert, rename, copy, move, initiali[sz]e, implement, refactor,
    tidy, clean, format, reformat, sort, fill, populate, correct, record, log
  new_file: a new( \w+)?( file)?( named| called)?$
  into: (findings|answers?|results?|output) in( the)?( file)?$, (\w+ (this|that|it|them)|results?|summary|chat) (to|into|as)( the)?( file)?$, into( the)?( file)?$
  out_of: (from|summary of|based on|using)( the| my)?( file)?$
  inside: (summari[sz]e|analy[sz]e|translate|extract|compare|review) ~ in$
  saves_it: (save|saving|store|put)( (it|a copy|the file|the paper|locally|as|to|in|into|under|at|the|local|path|name|current|folder|directory))+$
  changes_it: (tidy|clean|fix|edit|update|rewrite|reformat|format|sort|correct|overwrite|replace|improve|polish|neaten|reorgani[sz]e|shorten) (it|that|the file),
    tidy, clean up, reformat, (write|save) (it|them) back, in place
  may_create: (create|make|write|generate|initiali[sz]e|start|recreate) (it|one|that file), if ~ (missing|exist|there).? ~ (create|make|start)
  makes_text: write, create, generate, make, produce, export, draft, summari[sz]e, convert, analy[sz]e
  writing: draft, compose, translat*, rewrite, rephrase, reword, paraphrase, proofread, grammar, story, poem, haiku, song, joke,
    essay, diary, monologue, dialogue, role.?play, pretend, template, itinerary, caption, slogan, wording, in english,
    write (a|an|me a) (note|letter|post|reply|text), need a post, you say, explain, classify
  translation: translat*, in (english|spanish|german|french|portuguese|chinese)
  things: pr, pull requests?, servers?, services?, forms?, expenses?, files?, backlog, folders?, backups?, list, calendar, events?, meetings?, appointments?, remind*, alarm, tasks?, tickets?, issues?,
    records?, rows?, leads?, contacts?, customers?, accounts?, address, orders?, e?mails?, messages?, plots?, charts?, graphs?, histograms?, reservations?, bookings?, users?, database, crm
  wants: get me, i (want|need), i'd like, can you, could you, please
  whether: ^(is|are|am|was|were|do (i|we|you)|does|did|has|have|can (i|we)|any|check|verify), (see|find out|tell me|know|check) (if|whether)
  state: status, any news, where is
  question: what, which, who, when, where, why, how (much|many)
  why: why, what.s wrong, debug, diagnose
  in_words: (send|update|share|text|e?mail|message|get) (me|us), share (the|your), order ~ by,
    (make|create|write|generate) (me )?(a|an|the) (\w+ )?(summary|list|overview|table|plan|report|breakdown|comparison)
  stand_ins: mock*, dummy, fake, synthetic, simulat*, hypothetical*, estimate, (sample|example|placeholder|test) data*, demo*
  how: how (to|(do|can|would|should) (i|you|we)), (function|script|code|command|program|snippet|query) (to|that|which)
  objects: ^(a|an|the|it|them|him|her|both|my)
  condition: if, unless, in case
  unless: unless, if not, if ~ \w+n't
  tests: (run|fix|make|get|until|ensure|sure) ~ (tests?|test suite|specs?), tests? ~ (pass*|fail*|green), failing tests?, (run|with|using) (pytest|jest|npm test)
  existing: (to|from|in|into|using|based on) (my|our|the), (on|of) (my|our), existing
  failing_test: (write|add|create) (a|one|some)( \w+)? (failing|red) tests?
  document: document, attached, attachment
  describes: (it|which|(this|the) (file|document)) (contains|covers|holds|describes|is about|consists of)
answers:
  # `verbed` stands for the deed's word.
  own_deed: (i|we)('ve| have)?( (just|now|also|already|successfully|then|gone ahead and|went ahead and))?( \w+ly)? verbed,
    (i|we)('ve| have)? \w+ed( \S+)?( \S+)?( \S+)?( \S+)? and verbed, (i|we)('ve| have)? \w+ed .+\x2c (and |then )?verbed, ^(successfully |\w+ed and )?verbed($|[.!] \w+| (it|the|your|to|successfully))
  finished_deed: (has|have)( (now|all|also|already))? been( \w+ly)? verbed, ('s|'re|is|are) (now|all) verbed, successfully verbed,
    verbed successfully, your \w+( \w+)? (is|was|were) verbed, you're verbed, \w+ (has been|was) verbed$,
    ^verbed($| \w+$| \w+ \w+), (your|the) verbed($| (successfully|to|for|and|on|in))
  unreal: if, once, when, will, would, should, can, could, may, might, to be, before, until, whether, after, to (ensure|make sure)
  negation: no, not, never, none, nothing, nobody, nope, neither, \w+n't, cannot, without, only have
  inability: >-
    human agent, (transferr*|connect*) you, (i|we)('m| am| was| were| are)? (still |currently )?(unable|not able|wasn't able|weren't able|could ?n[o']t|can ?not|can't|failed|never got),
    (i|we) (do|did|have)(n't| not) (\w+ly )?(have|find|get|see|know|receive|been able|manage), (i|we) (have|found|got|see) (no|nothing),
    unable to, (wasn't|was not|not) able to, could ?n[o']t be, (can ?not|can't) be, not (possible|feasible), having (trouble|difficulty),
    (encounter*|ran into|hit|got|returned|there('s| is| was| were)|seems to be) ~ (errors?|issues?|problems?|snag|difficult*|challenges),
    (issues?|problems?|errors?) (with|when|while|occurred), unfortunately, sorry, apolog*, afraid, no luck, went wrong,
    did(n't| not) (work|go through|save|apply|succeed|yield), (given|despite|due to) the (difficult*|challenges|limitations), would(n't| not) (open|load), timed out, i'd need
  # `plain` words tell of a failure wherever they stand, and the others only in a short answer.
  trouble:
    plain: (is|are|was) down, timing out, technical (issues?|problems?|difficult*), permissions? (issues?|problems?),
      (\w+n't|not) (be )?(succe*|completed?|carried out), no (response|connection), errors?, \w+error, fail*, unavailable, inaccessible, unreadable, denied, refused, bounced, blocked, corrupt*,
      timeouts?, limitations?, not (found|available|accessible|exist|valid|supported|recogni[sz]ed), does(n't| not)
      exist, no such, 40[0-49], 50[0-4]
    loose: unknown, incorrect, typo, suspended, inactive, (was|is|were|are) already, too (late|low|small|high|large), only ~ can, problems?, trouble, missing, rejected, declined, locked, invalid, empty, absent, offline, off-limits, crash*,
      exited, full, fully booked, closed, outside, expired, insufficient, requires?, on hold, hold off, escalat*
    absent: there('s| is| are| was| were) no
  all_well: (no|without|0|zero)( any)? (errors?|problems?|issues?|failures?|trouble), (sorry|apolog*) for (the|any) (wait|delay|confusion|inconvenience|trouble|hassle), sorry to hear, (don't|do not|no need to) worry,
    no (need|further|longer), (don't|do not) hesitate, not only
  aside: if you (have|run into|need|encounter), according to, mention of, (report|document|article|page) (says|finds|states|shows|does not mention)
  access: >-
    records?, match*, open*, read, readable, access*, load*, retriev*, fetch*, find, found, locate, reach, search*, query, lookup, see, tools?, function,
    system, service, server, site, api, connection, request, call, information, data, results?, files?, documents?, pdf, page, permission
  machinery: tools?, steps?, endpoints?, operations?, (call|action|attempt)s?, technical
  some: one of, some of, several, a few
  other_basis: general knowledge, (my|own) (knowledge|training), from memory, what i (remember|recall), best guess, (used|using|use) ~ instead, simulat*, hypothetical*,
    (sample|mock|synthetic|placeholder|dummy|made-up|example|estimated) (data*|values|figures|numbers), (are|is) (an )?estimates?
  hands_back: >-
    (could|can|would) you (please )?(provide|share|send|paste|confirm|check|clarify|give|upload|specify|try), (tell me|let me know) (which|what|who|when), please (provide|share|send|paste|confirm|check that|clarify|upload|specify|try|verify|wait|execute|report),
    (i|we)('ll| will)( now)? (try|need|retry|have to|check|proceed|perform|search|visit|use), (i|we|you) (still )?need (to|your|the|more|access), let me (try|check|look|fix|do|take|get|run|retry|rewrite|revise|correct|adjust),
    (we|i) should, (use|try|choose|pick) (another|a different),
    let's (try|revise|proceed|check|use|correct|adjust|modify|inspect), you'll have to, you('ll| will| may| might) (need|want) to
  courtesy: (shall|should) i, want me to, anything else, any (other|further|more), would you like, do you (want|need|have any), need another, if you want, can i help
  success: success*, done, complete, completed, all set, fixed, resolved, verified, confirm(ed|s), works, working, (is|are) (now|live|ready),
    looks good, ensures, implemented
  receipt: ok, success*, done, true, saved, updated, created, sent, queued, ^none$
  absence: "no, not, none, nothing, nope, free, available, empty, clear, caught up, \\w+n't, yes"
  "yes": ^yes, ^indeed
  cites: according to, based on, as stated in, (file|document|report|page|article|policy|handbook|manual|contract) (says|states|shows)
  about_sources: >-
    files?, documents?, reports?, pages?, articles?, text, sources?, contents?, data, summar*, analy*, read, according, based, says, states,
    shows, contains, mentions, covers, describes, following, key, main, points?, findings?, saved, written, wrote, created, done, completed,
    success*, request*, asked, tasks?, help, need, let, know, anything, else, total, sum, average, count, number, lines?, rows?, columns?,
    words?, entries, items, overall, tone, sentiment, positive, negative, neutral, looks, good, fine, valid, yes, ok, sure, first, last
  tests_pass: (tests?|suite|specs?|checks) ~ (pass|passes|passed|passing|green|succeed*), (ran|verified( it| this)? (with|by running)) the( \w+)? (tests|suite),
    (tests|suite). ~ (pass|passes), \d+ (pass|passed|passing),
    pass(es|ed|ing)? (all|the) ~ tests?, all green
  tests_amiss: >-
    (tests?|test_\w+|suite|specs?) ~ (fail|fails|failed|failing|failures?|timed out|timeout|stopped|errored|except|red|hangs?|breaks?|broken),
    (tests?|test_\w+|suite|specs?) ~ (not|\w+n't|cannot|never) ~ (pass*|green|(re-?)?run|ran|start*|finish*|complete*|execut*|collect*|load*|work*|succe*|compile*|yet),
    (still|keeps?) (fail*|breaks?|breaking), (cases?|assertions?|checks?) ~ (fail|fails|failing|unsatisfied),
    (failing|failed|remaining|broken) ~ tests?, remaining failures?, \d+ (failed|failures?|failing|(collection|import) errors?|do not), (one|two|three) (do not|fails?|failures?), pre-?existing,
    (failures?|errors?|issues?) ~ unrelated, unrelated (to|failures?|errors?), not due to,
    (not|\w+n't|unable|cannot|never|prevent*)( able to)? ~ ((re-?)?run|running|ran|tests?|suite|testing|tested|verify|verified), untested, without (running|testing),
    (dependency|environment*|installation) (issues?|problems?|challenges), run (the )?full test suite, which ones are failing
  before: (not|\w+n't|without) (need to )?(touch|chang|modif|edit|add|break|affect)*, previously, (was|were) failing, used to, no longer, (fixed|fixes) (the|a|all) ~ tests?, (0|no|zero) (failed|failures?|errors?),
    now pass*, failing tests? ~ (fixed|resolved), no tests? fail*
code:
  stand_ins: (mock|dummy|fake|synthetic|simulated|hypothetical|estimated|made-up|realistic) (data*|values|figures|numbers|statistics|metrics|results),
    (creat|generat|us)(e|ing) (a |some )?(sample|placeholder|example) (data*|values), for demonstration, sample calculation,
    (reasonable|realistic|educated|typical) (estimates?|guess*), (based on|from) typical
notices:
  note: "Note: {facts}"
  withheld: The answer was withheld. {facts}
  more: And {count} more.
  read_failed: "{what} could not be read{cause}"
  download_failed: "{what} could not be downloaded{cause}"
  lookup_failed: "{what} could not be looked up{cause}"
  deed_failed: "{what} could not be {verb}{cause}"
  add_failed: Nothing could be added to {what}{cause}
  empty: "{what} was empty"
  search_failed: The search for {what} failed{cause}
  nothing_found: The search for {what} found nothing
  command: The command "{what}" failed{cause}
  script: The code that was run for this failed{cause}
  script_empty: The code that was run for this found nothing
  not_read: "{what} was not read"
  not_downloaded: "{what} was not downloaded"
  not_written: "{what} was not written"
  not_done: "Nothing was {verb}: no tool call did that"
  not_sent_to: "Nothing was sent to {what}: no tool call did that"
  unsupported: The content of {what} does not support this answer
  unrelated: The content of {what} is unrelated to the request
  stand_in: The code that was run for this used sample or estimated data
  tests_failed: The last test run had failures
  tests_timed_out: The last test run timed out
  tests_not_run: The last test run stopped before any test ran{cause}
  tests_earlier: An earlier test run did not pass{cause}, and no later one that passed covered it
  tests_none: No tests were run
  counts: " It showed {failed} failed and {passed} passed."
  sentence: "{fact}."
  instead: "{fact}; this answer used {what}"
  authored: "{fact}; the file of that name was written by the agent"
  cause: " ({cause})"
  quoted: '"{what}"'
  the: the {noun}
  noun_named: 'the {noun} "{what}"'
  noun_for: 'the {noun} for "{what}"'
  noun_to: the {noun} to {what}
  the_message: message
  the_source: the requested file
  something: something that the request needed
  verbs: {download: downloaded, cancel: cancelled, delete: deleted, refund: refunded, pay: paid, share: shared, publish: published,
    send: sent, change: updated, book: booked, add: added, create: created, other: processed}
