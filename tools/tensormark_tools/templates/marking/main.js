// Starts the page, and draws it again whenever the state changes.

import { byId, fill, h } from "./dom.js";
import { drawFrame } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { settle } from "./moving.js";
import { CODE, onChange, state } from "./state.js";
import { start } from "./store.js";
import { drawWork } from "./work.js";
import { drawWritten } from "./written.js";

function drawPage() {
  settle();
  const inCode = state.sheet.question === CODE;
  byId("written").hidden = inCode;
  byId("work").hidden = !inCode;
  drawFrame();
  if (inCode) drawWork();
  else drawWritten();
}

try {
  await start();
  onChange(drawPage);
  listenToKeys();
  drawPage();
} catch (error) {
  fill(byId("alerts"), h("p.bad", {}, error.message));
}
