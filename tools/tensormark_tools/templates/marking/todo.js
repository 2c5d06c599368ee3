// The views of the whole class, which the server renders: To do, and the report.

import { request } from "./api.js";
import { byId, h } from "./dom.js";
import { showStudent } from "./moving.js";
import { focusSearch } from "./search.js";
import { state } from "./state.js";
import { drawHtml } from "./unfinished.js";

// It works out every grade, so while others mark it waits this many times as long as it took.
const REST_FACTOR = 4;
let asked = { version: null, restUntil: 0 };

export async function refreshTodo() {
  if (state.view !== "todo") return;
  const started = Date.now();
  const own = (asked = { version: state.sheet.version, restUntil: Infinity });
  const failure = (error) => {
    own.version = null; // So that a later drawing tries again.
    return h("section.bad.typed", {}, error.message).outerHTML;
  };
  const html = await request("todo").then((reply) => reply.html, failure);
  own.restUntil = Date.now() + REST_FACTOR * (Date.now() - started);
  if (asked !== own) return;
  drawHtml(byId("todo"), html);
  byId("todo").inert = false;
}

export function drawTodo(hasJustOpened) {
  if (asked.version === state.sheet.version || (!hasJustOpened && Date.now() < asked.restUntil)) return;
  byId("todo").inert = hasJustOpened; // What it shows is from an earlier visit.
  refreshTodo();
}

const frame = byId("report");
let reportVersion;

export function drawReport(hasJustOpened) {
  if (!hasJustOpened) return;
  const address = new URL(`out/${localStorage.token}/report.html`, location);
  const { location: inFrame } = frame.contentWindow;
  if (inFrame.pathname !== address.pathname) inFrame.replace(address);
  else if (reportVersion !== state.sheet.version) inFrame.reload();
  reportVersion = state.sheet.version;
}

frame.addEventListener("load", () => {
  frame.contentDocument?.addEventListener("click", (event) => {
    const student = event.target.closest("a[data-student]")?.dataset.student;
    if (student === undefined) return;
    event.preventDefault();
    frame.blur();
    showStudent(student);
  });
  frame.contentDocument?.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    focusSearch();
  });
});
