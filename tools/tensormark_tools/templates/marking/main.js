// Starts the page, and draws it again whenever the state changes.

import "./decisions.js";
import { byId, fill, h } from "./dom.js";
import { drawFrame } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { rememberPlace, settle } from "./moving.js";
import { CODE, onChange, state } from "./state.js";
import { start, unpin } from "./store.js";
import { drawReport, drawTodo } from "./todo.js";
import { drawWork } from "./work.js";
import { drawWritten } from "./written.js";

const VIEWS = { todo: drawTodo, class: drawReport, written: drawWritten, work: drawWork };

function drawPage() {
  settle();
  let shown = state.view;
  if (shown === "mark") shown = state.sheet.question === CODE ? "work" : "written";
  if (shown !== "written") unpin();
  const hasJustOpened = byId(shown).hidden;
  for (const id of Object.keys(VIEWS)) byId(id).hidden = id !== shown;
  document.body.dataset.view = state.view;
  drawFrame();
  VIEWS[shown](hasJustOpened);
  rememberPlace();
}

try {
  const { question, ...rest } = history.state ?? {};
  Object.assign(state, rest);
  await start(question);
  onChange(drawPage);
  listenToKeys();
  drawPage();
} catch (error) {
  fill(byId("alerts"), h("p.bad", {}, error.message));
}
