// What surrounds the panes: tabs with progress, the state of saving, and the strip of entries.

import { byId, count, draw, fill, h } from "./dom.js";
import { goTo, listed, settle, sheetTabs, show } from "./moving.js";
import { CODE, changed, entry, state } from "./state.js";
import { mayLeave } from "./unfinished.js";

const MOST_SHARES = 8;
const MOST_CELLS = 400; // Past this, the strip shows those around the entry in view.

function viewTab(view, title) {
  return h("button.tab.short", { ariaCurrent: String(state.view === view), onclick: () => show({ view }) }, h("span.name", {}, title));
}

function tab({ id, title }) {
  const { done, total, conflicts } = state.sheet.progress[id];
  const isCurrent = state.view === "mark" && id === state.sheet.question;
  return h(`button.tab.${id === CODE ? "short" : ""}`, { ariaCurrent: String(isCurrent), title, onclick: () => show({ question: id }) },
    h("span.name", {}, title),
    h("span.counts", {},
      total && h("progress", { value: done, max: total }),
      total ? `${done} / ${total}` : id !== CODE && "No answers",
      conflicts && h("span.pill.conflict", {}, count(conflicts, "conflict"))));
}

function drawStatus() {
  const { unsaved, failure, refusals, sheet } = state;
  const waiting = count(unsaved.length, "change");
  const [text, look] = !unsaved.length ? ["Saved", "good"] : failure ? ["Not saved", "bad"] : ["Saving…", "faint"];
  Object.assign(byId("saved"), { textContent: text, className: look });
  const kept = unsaved.length ? `${waiting} not saved yet, but kept in this browser and tried again. ` : "";
  const dismiss = () => {
    state.refusals = [];
    changed();
  };
  draw(byId("alerts"), [failure && kept + failure, refusals, sheet.warning], () => [
    failure && h("p.bad", {}, kept + failure),
    refusals.length && h("p.bad", {}, `Not saved: ${refusals.join(" ")} `, h("button", { onclick: dismiss }, "Dismiss")),
    sheet.warning && h("p.warn", {}, sheet.warning),
  ]);
}

function drawStrip() {
  const entries = listed();
  const at = entries.indexOf(entry());
  const first = Math.floor(Math.max(at, 0) / MOST_CELLS) * MOST_CELLS;
  const cells = entries.slice(first, first + MOST_CELLS);
  const strip = byId("strip");
  draw(strip, cells.map((one) => one.students[0]), () =>
    cells.map((one) => h("i", { onclick: () => goTo(one.students[0]) })));
  cells.forEach((one, place) => {
    const look = place === at - first ? `${one.state} here` : one.state;
    if (strip.children[place].className !== look) strip.children[place].className = look;
  });
  const blank = state.sheet.entries.flatMap((one) => (one.blank ? one.students : [])).length;
  fill(byId("position"), at >= 0 && h("b", {}, `${at + 1} of ${entries.length}`),
    blank && h("span.faint", { title: "They score 0 without marking" }, ` · ${blank} blank`));
}

function drawChoices() {
  const items = state.sheet.rubric?.items ?? [];
  const filters = [["", "Show all"], ["conflict", "In conflict"], ...items.map((item) => [item.id, `With: ${item.text}`])];
  const shares = [["0,1", "Whole class"]];
  for (let parts = 2; parts <= MOST_SHARES; parts++) {
    for (let part = 0; part < parts; part++) shares.push([`${part},${parts}`, `Share ${part + 1} of ${parts}`]);
  }
  for (const [id, options] of [["filter", filters], ["share", shares]]) {
    draw(byId(id), options, () => options.map(([value, text]) => h("option", { value }, text)));
    byId(id).value = String(state[id]);
  }
}

function choose(name, value) {
  if (mayLeave()) {
    state[name] = value;
    sessionStorage.share = JSON.stringify(state.share);
    settle(true);
  }
  changed();
}

state.share = JSON.parse(sessionStorage.share ?? "[0, 1]");
byId("filter").onchange = (event) => choose("filter", event.target.value);
byId("share").onchange = (event) => choose("share", event.target.value.split(",").map(Number));

export function drawFrame() {
  const { course, sheet } = state;
  document.title = `${course.title}: marking`;
  byId("title").textContent = course.title;
  byId("marker").textContent = course.marker;
  draw(byId("tabs"), [course.version, state.view, sheet.question, sheet.progress], () => [
    viewTab("todo", "To do"),
    sheetTabs().map(tab),
    viewTab("class", "Class"),
  ]);
  drawStatus();
  drawStrip();
  drawChoices();
}
