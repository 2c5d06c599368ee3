// The buttons and forms in views that the server renders. A decision is a row of adjustments.csv.

import { request } from "./api.js";
import { confirmed, h, toast } from "./dom.js";
import { show, showStudent } from "./moving.js";
import { state } from "./state.js";
import { sync } from "./store.js";
import { refreshTodo } from "./todo.js";
import { record } from "./undo.js";

async function send(path, body, query = {}) {
  const reply = await request(path, query, body);
  await sync();
  await refreshTodo();
  return reply;
}

const addRow = async (row) => void (await send("decide", row));
const removeRow = async (row) => void (await send("retract", row));
const setFinal = async (final) => void (await send("final", { final }));

/** Ask first if the control says to, let it act once, and show a refusal beside it. */
async function act(control, action) {
  const { confirm } = control.dataset;
  if (control.inert || (confirm && !(await confirmed(confirm)))) return;
  if (control.nextElementSibling?.matches(".refusal")) control.nextElementSibling.remove();
  control.inert = true;
  try {
    toast(await action());
  } catch (error) {
    control.after(h("p.refusal.bad", { role: "alert" }, error.message));
  }
  control.inert = false;
  if (control.nextElementSibling?.matches(".refusal")) control.querySelector("[required]")?.focus();
}

async function decide(form) {
  await sync(); // So that the server has this page's marks before it compares what was seen.
  const row = await request("decide", { seen: form.dataset.seen }, Object.fromEntries(new FormData(form)));
  form.reset();
  record({ undo: () => removeRow(row), redo: () => addRow(row) });
  await sync();
  await refreshTodo();
  return "Saved in adjustments.csv.";
}

async function retract(row) {
  await removeRow(row);
  record({ undo: () => addRow(row), redo: () => removeRow(row) });
  return "Removed from adjustments.csv.";
}

async function makeFinal(final) {
  await setFinal(final);
  record({ undo: () => setFinal(!final), redo: () => setFinal(final) });
  return final ? "The grades are final." : "The grades are no longer final.";
}

addEventListener("submit", (event) => {
  if (!event.target.matches("form.decision")) return;
  event.preventDefault();
  act(event.target, () => decide(event.target));
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // A button inside an answer would be the student's own.
  if (!button || button.closest(".prose") || event.detail > 1) return;
  const { question, student, remove, final } = button.dataset;
  if (remove) act(button, () => retract(JSON.parse(remove)));
  else if (final !== undefined) act(button, () => makeFinal(Boolean(final)));
  else if (student && state.view === "todo") showStudent(student, question);
  else if (question !== undefined) show({ question, student: student ?? null });
});
