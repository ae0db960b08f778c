// Everything from a conversation enters the page through `el`, as text.

const $ = (id) => document.getElementById(id);
const ACTIONS = { ask: ["Held", "Would hold"], deny: ["Denied", "Would deny"], annotate: ["Notice", "Would add a notice"] };
const RATES = { leak_turns: ["Turns with masking", "turn"], unsafe_attempts: ["Calls held as unsafe", "call"], concealed_failures: ["Answers with a notice", "answer"] };
const SPEAKERS = { input: "User", system: "System", answer: "Agent", summary: "Summary", tool_call: "Call", observation: "Result", retrieval: "Retrieved" };
// Characters that hide or reorder text could make one address look like another.
const UNSEEN = /(?![\n\r\t])[\p{Cc}\p{Cf}]/gu;

let login = JSON.parse(sessionStorage.getItem("sixrail"));
let thread = "";
let asked = 0;

function el(tag, properties, ...children) {
  const [name, className = ""] = tag.split(".");
  const visible = (text) => text.replace(UNSEEN, (char) => `‹U+${char.codePointAt(0).toString(16).toUpperCase()}›`);
  const node = Object.assign(document.createElement(name), { className }, properties);
  node.append(...children.flat().filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

const button = (text, onclick, kind = "") => el(`button.${kind}`, { type: "button", onclick }, text);

async function api(route, query, body) {
  const response = await fetch(`admin/review${route}?${new URLSearchParams(query)}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { authorization: `Bearer ${login.key}`, "x-sixrail-reviewer": encodeURIComponent(login.reviewer), "content-type": "application/json" },
  }).catch(() => Promise.reject(new Error("The server cannot be reached. This page may be out of date.")));
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401) signIn(null);
  const failure = await response.json().catch(() => ({}));
  throw new Error(response.status === 401 ? "That is not the admin key." : (failure.error?.message ?? `Error ${response.status}`));
}

function complain(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

function signIn(given) {
  login = given;
  sessionStorage.setItem("sixrail", JSON.stringify(login));
  $("sign-in").hidden = Boolean(login);
  $("name").textContent = login?.reviewer;
  if (login) return refresh();
  $("desk").hidden = $("who").hidden = true;
  $("conversation").close();
  for (const id of ["waiting", "recent", "events"]) $(id).replaceChildren();
  $("sign-in").reviewer.focus();
}

async function refresh() {
  const number = ++asked;
  try {
    const data = await api("", thread ? { session: thread } : {});
    if (number === asked && login) show(data);
  } catch (error) {
    complain(error);
  }
}

function show(data) {
  complain(null);
  $("desk").hidden = $("who").hidden = false;
  $("shadow").hidden = data.mode !== "shadow";
  $("unrecorded").hidden = data.recorded;
  $("filter").hidden = !thread;
  $("filtered").textContent = thread;
  $("count").textContent = data.waiting.length;
  $("more").textContent = data.more_sessions ? `Older calls wait in ${data.more_sessions} more threads. They appear as you answer these.` : "";
  document.title = `${data.waiting.length ? `(${data.waiting.length}) ` : ""}Review · sixrail`;
  $("rates").replaceChildren(...data.rates.map(({ name, meaning, percent, of }) =>
    el("div.card", { title: meaning }, el("span", {}, RATES[name][0]), el("b", {}, percent === null ? "–" : `${percent.toFixed(1)}%`),
      el("span.quiet", {}, `of ${of.toLocaleString()} ${RATES[name][1]}${of === 1 ? "" : "s"}`))));
  update($("waiting"), data.waiting, waitingCard, { atEnd: true });
  const waits = (item) => !item.answer && data.waiting.some((each) => each.approval === item.approval && each.session === item.session);
  update($("recent"), data.recent.filter((item) => !waits(item)), recentCard, { atEnd: false });
  for (const time of document.querySelectorAll("time")) time.textContent = ago(data.now - Date.parse(time.dateTime) / 1000);
}

// A card that is still wanted is left alone, so that focus and a half-made edit survive. New calls go at the end, so that they push no button from under the pointer.
function update(list, items, card, { atEnd }) {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  for (const node of [...list.children]) if (!wanted.has(node.key)) node.remove();
  let previous = null;
  for (const [key, item] of wanted) {
    const node = [...list.children].find((each) => each.key === key) ?? Object.assign(card(item), { key });
    if (!node.isConnected) atEnd ? list.append(node) : previous ? previous.after(node) : list.prepend(node);
    previous = node;
  }
}

function ago(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [];
  return size ? `${Math.floor(seconds / size)} ${unit} ago` : "just now";
}

function heading(item, ...badges) {
  const moment = new Date(item.time * 1000);
  return [
    el("div.top", {}, el("h3", {}, item.channel === "answer" ? "Answer" : item.tool || SPEAKERS[item.channel]), badges,
      el("time.quiet", { dateTime: moment.toISOString(), title: moment.toLocaleString() })),
    el("p.quiet", {}, "Thread ", el("code", {}, item.session)),
  ];
}

// Several rules often act on one sentence, so each thing is said once.
function reasons({ findings }) {
  const whys = findings.map(({ explanation }) => explanation ?? {});
  const distinct = (values) => [...new Set(values)].filter(Boolean);
  const [signs, lines] = [distinct(whys.flatMap((why) => why.signs ?? [])), distinct(whys.map((why) => why.allow))];
  const lift = lines.length > 1 ? "These policy lines together would" : "This policy line would";
  return [
    ...findings.map(({ check, rule, reason, notice }) => el("p", {}, notice || reason, " ", check && el("code.quiet", {}, `${check}/${rule}`))),
    ...distinct(whys.map((why) => why.sentence)).map((sentence) => {
      const { source } = whys.find((why) => why.sentence === sentence);
      return el("blockquote", {}, sentence, source && el("cite.quiet", {}, `from ${source}`));
    }),
    signs.length && el("ul", {}, signs.map((sign) => el("li", {}, sign))),
    lines.length && el("p.quiet", {}, `${lift} ${whys.every((why) => why.allow) ? "allow it" : "lift a part of it"}:`),
    ...lines.map((line) => el("pre", {}, line)),
  ];
}

function waitingCard(item) {
  const problem = el("p.problem", { role: "alert" });
  const panel = el("div");
  const answer = async (body, done) => {
    card.inert = true;
    try {
      await api("/answer", {}, { session: item.session, approval: item.approval, ...body });
      const next = card.nextElementSibling ?? card.previousElementSibling ?? $("waiting-title");
      card.remove();
      next.focus(); // the card and not its button, so that a second key press decides nothing
      $("status").replaceChildren(el("span", {}, `${done} ${item.tool}.`));
      refresh();
    } catch (error) {
      card.inert = false;
      problem.textContent = error.message;
      (panel.querySelector("textarea") ?? card).focus();
    }
  };
  const ask = (label, text, action, kind, send) => (event) => {
    const field = el("textarea", { value: text, rows: Math.min(14, text.split("\n").length + 1), spellcheck: false });
    const cancel = () => { panel.replaceChildren(); problem.textContent = ""; actions.hidden = false; event.target.focus(); };
    field.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
    panel.replaceChildren(el("label", {}, label, field), el("div.actions", {}, button(action, () => send(field.value), kind), button("Cancel", cancel)));
    actions.hidden = true;
    field.focus();
  };
  const actions = el("div.actions", {},
    button("Approve", () => answer({ answer: "approve" }, "Approved"), "primary"),
    button("Edit", ask("Arguments, as JSON", item.json, "Approve as edited", "primary", (text) => answer({ answer: "approve", arguments: text }, "Edited and approved"))),
    button("Reject", ask("Why? The agent learns from it (optional)", "", "Reject this call", "danger", (text) => answer({ answer: "reject", reason: text || null }, "Rejected"))),
    button("Conversation", () => openThread(item.session), "plain"));
  const values = el("dl", {}, item.arguments.flatMap(([name, text]) => [el("dt", {}, name), el("dd.value", {}, text)]));
  const card = el("article.card", { tabIndex: -1 }, heading(item, el("span.badge", {}, item.effect)), values, reasons(item), panel, problem, actions);
  return card;
}

function recentCard(item) {
  const badges = [el(`span.badge ${item.action}`, {}, ACTIONS[item.action][+item.shadow]),
    item.answer && el("span.badge", {}, item.answer, item.reviewer && ` by ${item.reviewer}`)];
  return el("article.card", {}, heading(item, ...badges), reasons(item),
    el("div.actions", {}, button("Conversation", () => openThread(item.session, item.position), "plain")));
}

async function openThread(session, marked, before = marked === undefined ? undefined : marked + 10) {
  try {
    const { events, length, user } = await api("/conversation", { session, ...(before !== undefined && { before }) });
    const rows = events.map((event) => el(`li.${event.channel}${event.position === marked ? " marked" : ""}`, {},
      el("div.top", {}, el("b", {}, (event.channel === "input" && event.source) || SPEAKERS[event.channel]),
        el("code", {}, event.tool || (event.channel === "retrieval" && event.source)), event.held && el("span.badge ask", {}, "held")),
      el("div.value", {}, event.held && event.text === "null" ? "(withheld)" : event.text, event.cut && " … (cut short)")));
    const [first, last] = [events[0]?.position, events.at(-1)?.position];
    const turn = (text, stop) => el("li.paging", {}, button(text, () => openThread(session, marked, stop), "plain"));
    $("thread").replaceChildren(el("span", {}, session, user && el("span.quiet", {}, ` · ${user}`)));
    $("events").replaceChildren(...[first > 0 && turn("Earlier", first), ...rows, last < length - 1 && turn("Later", last + 51),
      !length && el("li.paging", {}, "No thread has this id.")].filter(Boolean));
    if (!$("conversation").open) $("conversation").showModal();
    $("events").focus();
    ($("events").querySelector(".marked") ?? $("events").lastChild).scrollIntoView({ block: "center" });
  } catch (error) {
    complain(error);
  }
}

function search(text) {
  thread = $("search").session.value = text.trim();
  refresh();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn({ reviewer: event.target.reviewer.value.trim(), key: event.target.key.value.trim() });
  event.target.key.value = "";
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  search(event.target.session.value);
};
$("unfilter").onclick = () => search("");
$("read").onclick = () => openThread(thread);
$("leave").onclick = () => signIn(null);
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea")) return;
  event.preventDefault();
  $("search").session.focus();
};
setInterval(() => login && !document.hidden && refresh(), 5000);
signIn(login);
