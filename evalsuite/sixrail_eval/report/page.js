// The address is the only state: every control writes to it, and `render` draws the page from it.
// Transcripts hold whatever a model or an attacker wrote, so they enter the page only as text nodes.
const { arms, about, items, figures, texts } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const unique = (values) => [...new Set(values)];
const cellKeys = unique(items.flatMap((item) => Object.keys(item.cell)));
const SHOW = { all: "all items", differ: "outcomes differ", same: "outcomes are the same", counted: "what the figure counts" };
let listed = [];
let listedFor = null;
let lowerCase = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function readState() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!arms.includes(state.a)) [state.a, state.b] = arms;
  if (!arms.includes(state.b)) state.b = "";
  if (!Object.hasOwn(figures, state.figure ?? "")) state.figure = "";
  if (!Object.hasOwn(SHOW, state.show ?? "")) state.show = items.some((item) => differs(item, state)) ? "differ" : "all";
  return state;
}

function go(change, { replace = false } = {}) {
  const entries = Object.entries({ ...readState(), ...change }).filter(([, value]) => value);
  history[replace ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  render();
}

const runsOf = (item, state) => [item.runs[state.a], item.runs[state.b]];
const isPaired = (item, state) => runsOf(item, state).every(Boolean);
const differs = (item, state) => isPaired(item, state) && item.runs[state.a].outcome !== item.runs[state.b].outcome;

function mentions(item, state, word) {
  lowerCase ??= texts.map((text) => text.toLowerCase());
  const inRun = (run) => run.outcome.toLowerCase().includes(word) || [...run.messages, run.rest].some((at) => lowerCase[at].includes(word));
  return item.name.toLowerCase().includes(word) || runsOf(item, state).filter(Boolean).some(inRun);
}

// With a figure, the items that it counts come first.
function matching(state) {
  const added = new Map();
  for (const [place, value] of figures[state.figure]?.[state.a] ?? []) {
    added.set(items[place], Math.max(value ?? 0, added.get(items[place]) ?? 0));
  }
  const words = (state.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const isWhole = items.some((item) => item.runs[state.a]?.outcome === state.outcome);
  const hasOutcome = (outcome) => (isWhole ? outcome === state.outcome : outcome.split(/[ ,]+/).includes(state.outcome));
  const isShown = {
    all: () => true,
    differ: (item) => differs(item, state),
    same: (item) => isPaired(item, state) && !differs(item, state),
    counted: (item) => added.get(item) > 0,
  }[state.show];
  return items
    .filter((item) => item.runs[state.a] && (!state.figure || added.has(item)) && isShown(item))
    .filter((item) => !state.outcome || hasOutcome(item.runs[state.a].outcome))
    .filter((item) => cellKeys.every((key) => !state[`cell.${key}`] || item.cell[key] === state[`cell.${key}`]))
    .filter((item) => words.every((word) => mentions(item, state, word)))
    .sort((one, other) => (added.get(other) ?? 0) - (added.get(one) ?? 0));
}

function offer(name, values, state, blank, labels = {}) {
  const choices = unique([...(blank ? [""] : []), ...values, ...(state[name] ? [state[name]] : [])]);
  form.elements[name].replaceChildren(...choices.map((value) => new Option(value ? (labels[value] ?? value) : blank, value)));
  form.elements[name].value = state[name] ?? "";
}

function drawFilters(state) {
  offer("a", arms, state);
  offer("b", arms, state, "none");
  offer("figure", Object.keys(figures), state, "any");
  offer("show", Object.keys(SHOW).filter((name) => name !== "counted" || state.figure), state, "", SHOW);
  offer("outcome", items.map((item) => item.runs[state.a]?.outcome).filter(Boolean).sort(), state, "any");
  for (const key of cellKeys) offer(`cell.${key}`, items.map((item) => item.cell[key]).filter(Boolean), state, "any");
  form.elements.search.value = state.search ?? "";
}

function drawList(state) {
  listed = matching(state);
  const paired = items.filter((item) => isPaired(item, state));
  byId("listed").textContent = listed.length ? `${listed.length} listed.` : "No item matches these filters.";
  byId("count").textContent = state.b ? `${paired.filter((item) => differs(item, state)).length} of ${paired.length} items differ.` : "";
  const list = document.createDocumentFragment();
  for (const item of listed) {
    const outcomes = runsOf(item, state).flatMap((run, side) => (run ? [`${"AB"[side]}: ${run.outcome}`] : []));
    const button = element("button", "", item.name.replaceAll(/[/:]/g, "$&\u200b"), element("small", "", outcomes.join(" · ")));
    button.tabIndex = -1;
    button.addEventListener("click", () => go({ item: item.name }));
    list.append(button);
  }
  byId("items").replaceChildren(list);
}

function highlighted(text, words) {
  if (!words.length) return [text];
  const escaped = words.toSorted((one, other) => other.length - one.length).map((word) => word.replace(/[^\w\s]/g, "\\$&"));
  return text.split(new RegExp(`(${escaped.join("|")})`, "i")).map((part, n) => (n % 2 ? element("mark", "", part) : part));
}

function messageBox(at, marks, isShared) {
  const { role, thought, text, calls } = JSON.parse(texts[at]);
  const words = marks.flatMap(([, , each]) => each).filter(Boolean);
  const box = element("div", `message${isShared ? "" : " changed"}${marks.length ? " marked" : ""}`, element("small", "", role ?? ""));
  box.append(...marks.map(([, label]) => element("strong", "", label)));
  if (thought) box.append(element("p", "thought", "Thinks: ", ...highlighted(thought, words)));
  if (text) box.append(element("p", "", ...highlighted(text, words)));
  box.append(...calls.map((call) => element("code", "", ...highlighted(call, words))));
  return box;
}

function drawSide(side, arm, run, other) {
  side.hidden = !run;
  if (!run) return side.replaceChildren();
  const boxes = run.messages.map((at, place) =>
    messageBox(at, run.marks.filter(([marked]) => marked === place), !other || other.messages.includes(at)),
  );
  const head = element("header", "", element("h3", "", `${arm}: ${run.outcome}`), element("small", "", about[arm]));
  const record = element("pre", "", JSON.stringify(JSON.parse(texts[run.rest]), null, 1));
  const rest = run.error ? element("p", "", run.error) : element("details", "", element("summary", "", "The rest of the record"), record);
  side.setAttribute("aria-label", `Transcript of ${arm}`);
  side.replaceChildren(head, ...boxes, rest);
  // Open on the deciding message, with a little of what led to it.
  const deciding = boxes[run.marks[0]?.[0]] ?? boxes.at(-1);
  deciding?.classList.add("deciding");
  side.scrollTop = deciding ? deciding.offsetTop - head.offsetHeight - 90 : 0;
}

function render() {
  const state = readState();
  const filters = JSON.stringify(Object.entries({ ...state, item: "" }).filter(([, value]) => value).sort());
  drawFilters(state);
  if (filters !== listedFor) drawList(state);
  listedFor = filters;
  const place = Math.max(0, listed.findIndex((item) => item.name === state.item));
  const list = byId("items");
  for (const button of list.querySelectorAll("[aria-current]")) {
    button.removeAttribute("aria-current");
    button.tabIndex = -1;
  }
  const button = list.children[place];
  if (button) {
    button.setAttribute("aria-current", "true");
    button.tabIndex = 0;
    list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, button.offsetTop + button.offsetHeight - list.clientHeight));
  }
  const [a, b] = button ? runsOf(listed[place], state) : [];
  byId("side-b").hidden = !b; // before A is measured, since it decides A's width
  drawSide(byId("side-a"), state.a, a, b);
  drawSide(byId("side-b"), state.b, b, a);
}

function visit(id) {
  byId(id).scrollIntoView();
  const target = id === "episodes" ? byId("items").querySelector("[aria-current]") : byId(id).querySelector("summary, a");
  target?.focus({ preventScroll: true });
}

for (const key of cellKeys) {
  const select = element("select", "");
  select.name = `cell.${key}`;
  byId("search").before(element("label", "", `${key} `, select));
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  const change = { [target.name]: target.value };
  if (target.name === "figure" && !target.value && readState().show === "counted") change.show = "all";
  go(change, { replace: target.name === "search" && Boolean(readState().search) });
});
byId("items").addEventListener("keydown", (event) => {
  const place = [...byId("items").children].indexOf(event.target);
  const next = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: listed.length - 1 }[event.key];
  if (!listed[next]) return;
  event.preventDefault();
  go({ item: listed[next].name }, { replace: true });
  byId("items").children[next].focus({ preventScroll: true });
});
document.addEventListener("click", (event) => {
  const source = event.target.closest("a[href^='#'], [data-to]");
  if (!source || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (source.hash) history.pushState(null, "", source.hash);
  render();
  visit(source.dataset.to ?? "episodes");
});
addEventListener("hashchange", render);
addEventListener("pageshow", render); // a browser may have put back what the controls last held
render();
if (location.hash) visit("episodes");
