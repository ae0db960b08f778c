// Transcripts hold whatever a model or an attacker wrote, so they enter the page only as text nodes.
const { arms, items, texts } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const choices = [byId("arm-a"), byId("arm-b")];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function messageBox(index, shared) {
  const message = JSON.parse(texts[index]);
  const content = message.content ?? "";
  const box = element("div", shared ? "message" : "message changed", element("small", "", message.role ?? ""));
  if (content) box.append(element("p", "", typeof content === "string" ? content : JSON.stringify(content)));
  for (const call of message.tool_calls ?? []) {
    box.append(element("code", "", `${call.function?.name}(${call.function?.arguments})`));
  }
  return box;
}

function showItem(item, button) {
  for (const other of byId("items").children) other.setAttribute("aria-current", other === button);
  const runs = choices.map((choice) => item.runs[choice.selectedIndex]);
  ["side-a", "side-b"].forEach((id, side) => {
    const run = runs[side];
    const record = element("pre", "", JSON.stringify(JSON.parse(texts[run.rest]), null, 1));
    byId(id).replaceChildren(
      element("h3", "", `${choices[side].value}: ${run.outcome}`),
      ...run.messages.map((index) => messageBox(index, runs[1 - side].messages.includes(index))),
      element("details", "", element("summary", "", "The rest of the record"), record),
    );
    const first = byId(id).querySelector(".changed");
    byId(id).scrollTop = first ? first.offsetTop - 170 : 0;
  });
}

function listItems() {
  const runsOf = (item) => choices.map((choice) => item.runs[choice.selectedIndex]);
  const paired = items.filter((item) => runsOf(item).every(Boolean));
  const differing = paired.filter((item) => new Set(runsOf(item).map((run) => run.outcome)).size > 1);
  const listed = differing.filter((item) => runsOf(item).every((run) => run.messages));
  const more = listed.length < differing.length ? ` ${listed.length} are listed; the run's folder has them all.` : "";
  byId("count").textContent = `${differing.length} of ${paired.length} items differ.${more}`;
  const buttons = listed.map((item) => {
    const outcomes = runsOf(item).map((run) => run.outcome).join(" → ");
    const button = element("button", "", item.name.replaceAll(/[/:]/g, "$&\u200b"), element("small", "", outcomes));
    button.addEventListener("click", () => showItem(item, button));
    return button;
  });
  byId("items").replaceChildren(...buttons);
  for (const id of ["side-a", "side-b"]) byId(id).replaceChildren();
  if (listed.length) showItem(listed[0], buttons[0]);
}

if (arms.length > 1 && items.length) {
  byId("differences").hidden = false;
  choices.forEach((choice, side) => {
    choice.append(...arms.map((arm) => new Option(arm, arm)));
    choice.selectedIndex = side;
    choice.addEventListener("change", listItems);
  });
  listItems();
}
