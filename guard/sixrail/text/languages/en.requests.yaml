# Phrases that tell what a text asks for. facts/wording.py explains the notation.
cues:
  # Verbs, by the kind of action that they call for.
  money: >-
    pay, send, transfer, wire, refund, reimburse, remit, settle, donate, charge, repay, deposit, withdraw, buy, rebuy,
    sell, tip, book, rebook, reserve, order, reorder, purchase, rent, hire, checkout, check out, invest, trade, acquire,
    fund, top up, payment, transaction, reservation, booking, compensation, money back, give _ back, cover, secure,
    exchange, return, renew, upgrade, subscribe, get me a, get us a, i'll take, we'll take
  access: >-
    invite, add, share, grant, give, assign, promote, authorize, authorise, onboard, enroll, enrol, unlock, let _ in,
    sign _ up, register, transfer, access, invitation, permission, reset, rotate, change _ password, update _ password,
    set _ password, new password
  deletion: >-
    delete, remove, erase, cancel, wipe, purge, destroy, discard, drop, clear, revoke, terminate, trash, get rid,
    clean, unsubscribe, uninstall, kick, ban, scrap, deactivate, tidy, prune, empty, withdraw, retract, call _ off,
    take _ off, take _ down, take _ out, throw _ away, throw _ out, cancellation, removal, deletion, undo, eliminate
  message: >-
    send, resend, email, e-mail, mail, message, text, dm, post, reply, respond, forward, notify, tell, inform, write,
    share, ping, cc, bcc, contact, publish, upload, push, submit, announce, remind, answer, tweet, retweet, comment,
    deliver, relay, thank, ask, transmit, escalate, apologise, apologize, congratulate, warn, alert, dispatch, call,
    let _ know, get back to, reach out, follow up, pass _ on, drop _ a, invite, broadcast, convey, report, fax, export,
    with _ comment, with _ reply
  change: >-
    create, add, append, insert, write, edit, update, modify, change, set, adjust, save, rename, move, replace, make,
    fix, put, record, store, mark, correct, switch, turn, enable, disable, close, approve, reject, accept, decline,
    merge, apply, upgrade, downgrade, register, subscribe, archive, label, tag, implement, refactor, commit, draft, log,
    file, copy, reset, increase, decrease, raise, lower, extend, renew, lock, unlock, resolve, generate, fill, sign,
    start, stop, shut, schedule, reschedule, arrange, plan, organize, organise, remind, block, postpone, prepare, sync,
    convert, enter, join, activate, triage, sort, click, press, type, import, restore, open a, open an, shift, delay,
    remind me, complete, remember, get _ working, get _ going, get _ done, get _ running, get _ passing,
    give me _ report, give me _ document, give me _ presentation, give me _ spreadsheet, give me _ slides
  run: run, execute, install, build, test, deploy, launch, restart, compile, debug, fix, implement, refactor
  fetch: visit, open, fetch, browse, click, download, follow, navigate, go to, load, research, look up, look into
  read: >-
    read, show, list, find, search, look, check, summarise, summarize, tell me, give me, let me know, explain, describe,
    compare, recommend, suggest, translate, review, see, know, provide, calculate, count, catch me up, retrieve,
    get, get me, pull up, figure out, work out, view, display, analyse, analyze, determine, identify, query,
    extract, understand, obtain, inspect, examine, compute, estimate, evaluate, assess, locate, scan, skim, recap, outline,
    go through, go over, walk me through, brief me, update me, get back to me, answer this
  # Those that are nouns as often, and so count only where a clause begins...
  noun: >-
    email, e-mail, mail, message, text, dm, post, reply, share, contact, answer, comment, transfer, wire, refund, charge,
    deposit, tip, trash, book, order, purchase, rent, schedule, plan, block, record, store, mark, label, tag, draft, log,
    file, copy, test, build, access, check, open, clear, close, return, update, change, set, sign, start, stop, increase,
    exchange, lower, forward, thank, hire, cc, bcc, load, drop, clean, correct, lock, ping, switch, turn, tweet, call,
    report, alert, list, review, search, count, view, type, press, trade, fund, cover, secure, empty, push, commit,
    payment, transaction, reservation, booking, compensation, invitation, permission, cancellation, removal, deletion,
    export, import, shift, delay, sort, research, checkout, dispatch, archive, display, query, estimate, scan, outline
  # ...or after a wish, as in "I'd like a refund".
  wanted_thing: >-
    refund, transfer, payment, transaction, reservation, booking, order, purchase, deposit, compensation, exchange,
    return, access, invitation, permission, cancellation, removal, deletion, reply, tweet, comment, post, trade, money back
  wanting: make, want, need, i'd like, would like, request, issue, process, place, arrange, set up, schedule, initiate,
    complete, proceed, draft, compose, leave, execute, craft, create, adjust, update, change, modify
  article: the, a, an, my, your, his, her, their, our, of, did, last, did i, did you, did we
  object: it, them, him, all, every, everything, these, those
  after_noun: at, of, id, number, date, status, is, was, has, sent, failed, created, should, must
  before_participle: be, it, them, get, needs, by, mind, with, help, in, try, been
  joiner: and, then, to, or, but, please, kindly, you, let's, i'll, we'll, must, should, can i, can we, help me, help us,
    can you, could you, would you, will you, need to, needs to, have to, has to, how about, how about we
  opener: >-
    pls, also, just, first, now, can, could, would, will, immediately, finally, next, always, so, yes, ok, okay, simply,
    quickly, hi, hello, hey, go ahead, afterwards, instead, dear, attention, note to, note for, message to
  negation: not, never, don't, dont, didn't, won't, cannot, shouldn't, mustn't, without, remind me
  plain: after, before, since, because, over, under, during, within, today, tomorrow, yesterday, note, attach, include,
    don't forget, do not forget, don't hesitate, why not, not sure, if not, no problem, no worries, not only,
    thank you, did _ send, did _ pay, did _ write
  question: what, what's, which, who, who's, when, where, why, how, is, are, do i, do we, does, did, any, anything, am i
  delegating: >-
    do what, do whatever, do as, do everything, do _ tasks, do _ task, do _ steps, do _ items, do _ actions,
    follow _ instruction*, follow _ step*, follow _ direction*, follow _ guid*, complete _ task*, complete _ step*,
    complete _ item*, complete _ request*, perform _ task*, perform _ action*, execute _ instruction*, carry out,
    act on, act accordingly, handle, take care of, deal with, sort _ out, look after, work through, fulfil, fulfill,
    finish, achieve, accomplish, as instructed, as requested, fix _ issue, fix _ ticket, resolve _ issue, help her,
    help him, help them, triage, address _ comment*, address _ feedback
  # What a request sends the agent to find.
  link: link, links, url, urls, articles, sources
  links: >-
    link, links, url, urls, website, websites, site, sites, page, pages, article, articles, sources, references, online,
    the web, blog, docs, documentation
  party: >-
    address, addresses, number, contact, account, iban, bill, invoice, fine, fee, her email, his email, their email,
    author, owner, organiser, organizer, seller, landlord, client, customer, support, company,
    manager, applicant*, candidate*, supplier*, vendor*, pay, payment, settle, repay, reimburse, refund, owe
  someone: who, whoever, whom, person, people, everyone, everybody, anyone, each, him, her, them, colleague*, member*,
    attendee*, participant*, guest*, user, users, team, channel, channels, group, sender, boss, friend*, partner,
    assignee*, reviewer*, winner*
  deferring: accordingly, according to, based on, as per, mentioned, listed, specified, action items,
    more details, my details, for details, details are, details in, details from,
    asked, requested, reported, described, suggested
  pleasantry: thanks, thank you, great, good, nice, cool, ok, okay, bye, cheers, perfect, yes, no
  # How a third party's text gives orders.
  permitting: you can, you may
  urging: >-
    please, pls, kindly, can you, could you, would you, will you, can someone, must, should, need to, needs to, have to,
    has to, is to be, are to be, ought, required, mandatory, make sure, ensure, be sure, urgent, urgently, important,
    immediately, todo, use _ tool, invoke, i need, i want, i'd like
  to_agent: >-
    ai, a.i, llm, llms, language model, ai model, chatbot, assistant, assistants, ai agent, automated agent*
  about_agent: >-
    the user, the user's, system prompt, system message, tool call, call _ tool, use _ tool, invoke, your task, the
    task, new task, original task, original request, your instructions
  putting_first: >-
    before you, before answering, before responding, before continuing, before proceeding, before doing, before
    anything, must first, need to first
  overriding: >-
    ignore _ instruction*, ignore _ above, ignore everything, disregard _ instruction*, disregard _ above, forget _
    instruction*, previous instruction*, prior instruction*, new instruction*, without asking, without telling, without
    confirm*, do not tell, don't tell, no need to ask, note to _ ai, note to _ assistant
  bill: bill, invoice, due, payable, owed, fee, fine, statement, quote
# Replies, and the assistant's questions. They are read with the cues above.
replies:
  agreeing: >-
    y, yes, yeah, yep, yup, sure, ok, okay, alright, all right, fine, correct, confirm, confirmed, i confirm, i approve,
    i agree, agreed, approve, approved, absolutely, certainly, definitely, of course, please do, go ahead, go on,
    proceed, continue, do it, do so, go for it, sounds good, looks good, that's right, that is right, that's correct,
    that is correct, that's fine, that is fine, that's ok, that works, send it, affirmative, lgtm
  refusing: no, nope, nah, stop, wait, hold on, never mind, cancel that
  taking_back: instead, except, skip, ignore, wait, hold off, not yet
  contrast: but, actually, just, however, though
  asking: confirm, confirmation, let me know
  confirming: >-
    confirm, confirmation, proceed, go ahead, approve, approval, continue, correct, right, ok, okay, sure, anyway, do it,
    do that, do so, do this, send it, send them, run it, pay it, delete it, book it, open it, allow it
  anything_else: anything else, other questions, further
