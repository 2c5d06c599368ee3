// Saving changes, undoing them, and following what other markers do.
//
// A change goes into the browser's storage first and leaves it when the server has it on disk, so
// it outlives both the server and the tab. The server ignores one that it gets twice.

import { request } from "./api.js";
import { isTyping, toast } from "./dom.js";
import { CODE, changed, entry, nameOf, state } from "./state.js";

const POLL_MS = 1500;
const BATCH = 100;

let stored = new Map(); // The latest changes to each key, as of the last sheet that was shown.
let since = []; // This page's changes that `stored` may lack.
let lastOrder = 0;
let queue = Promise.resolve();
const undoable = [];
const redoable = [];

/** The changes to a key that stand. Several with different values are a conflict. */
export function latest(key) {
  const name = nameOf(key);
  let changes = stored.get(name) ?? [];
  for (const change of since.filter((one) => nameOf(one.key) === name)) {
    const stays = (one) => one.id !== change.id && !change.replaces.includes(one.id);
    changes = [...changes.filter(stays), change];
  }
  return changes;
}

export const valueOf = (key) => latest(key).at(-1)?.value ?? null;

/** What a key holds before any change: an item from assignment.toml, or else nothing. */
function startingValue([kind, , id]) {
  const item = kind === "item" && state.sheet.rubric.items.find((one) => one.id === id);
  return item ? { text: item.text, points: String(item.points) } : null;
}

/** Set keys to values, as one step for undo. */
export function save(...pairs) {
  const steps = pairs.map(([key, value]) => {
    const before = latest(key).map((change) => change.value);
    write(key, [value]);
    return { key, before: before.length ? before : [startingValue(key)], after: [value] };
  });
  redoable.length = 0;
  undoable.push({ steps, question: state.sheet.question, student: state.student });
  changed();
  sync();
}

/** Like `save`, but part of the last step if that set the same key, as typing on does. */
export function amend(key, value) {
  const last = undoable.at(-1)?.steps.at(-1);
  save([key, value]);
  if (!last || nameOf(last.key) !== nameOf(key)) return;
  undoable.pop();
  last.after = [value];
}

const ownLast = new Map(); // The ids of this page's last changes to each key.

function write(key, values, replaces = latest(key).map((change) => change.id)) {
  const changes = values.map((value) => {
    lastOrder = Math.max(lastOrder + 1, Date.now());
    const { marker } = state.course;
    return { id: crypto.randomUUID(), key, value, replaces, marker, order: lastOrder };
  });
  ownLast.set(nameOf(key), changes.map((change) => change.id));
  for (const change of changes) {
    state.unsaved.push(change);
    since.push(change);
    localStorage.setItem(state.course.storage + change.id, JSON.stringify(change));
  }
}

export const undo = () => (undoable.length ? restore(undoable, redoable, "before", "Undone.") : toast("Nothing to undo."));
export const redo = () => (redoable.length ? restore(redoable, undoable, "after", "Redone.") : toast("Nothing to redo."));

/** Move the last step from one stack to the other, and write its values from `side`. */
async function restore(from, to, side, message) {
  const last = from.at(-1);
  if (last.question !== state.sheet.question && !(await open(last.question))) return;
  to.push(from.pop());
  state.student = last.student;
  // It replaces only this page's own change, so another marker's later one shows as a conflict.
  for (const step of last.steps) write(step.key, step[side], ownLast.get(nameOf(step.key)));
  toast(message);
  changed();
  sync();
}

/** Run requests one at a time, so that an old reply never follows a new one. */
function inTurn(work) {
  queue = queue.then(work).then(
    () => (state.failure = ""),
    (error) => (state.failure = error.message),
  );
  return queue.then(changed).then(() => !state.failure);
}

async function exchange(question) {
  let sheet;
  while (state.unsaved.length) {
    const changes = state.unsaved.slice(0, BATCH);
    const reply = await request("changes", { question }, changes);
    state.unsaved.splice(0, changes.length);
    for (const change of changes) localStorage.removeItem(state.course.storage + change.id);
    state.refusals.push(...reply.refusals);
    sheet = reply.sheet;
  }
  // While something is held back, the sheet has to come again even if it has not changed.
  const isCurrent = question === state.sheet?.question && !state.sheet.heldBack;
  sheet ??= await request("sheet", { question, known: isCurrent ? state.sheet.version : "" });
  if (sheet) await receive(sheet);
}

async function receive(sheet) {
  const sameTab = sheet.question === state.sheet?.question;
  const regraded = sheet.course !== state.course.version;
  const course = regraded ? await request("course") : state.course;
  // What is being typed replaces only what the marker saw, of the answer that they saw.
  const heldBack = sameTab && (isTyping() || state.editing !== null);
  if (heldBack && regraded) return void (state.sheet.heldBack = true);
  if (regraded) {
    state.course = course;
    toast("The results or adjustments have changed, and the page shows the new ones.");
  }
  const before = sameTab && entry();
  state.sheet = { ...sheet, heldBack };
  if (heldBack) return;
  stored = new Map(sheet.changes.map(([key, changes]) => [nameOf(key), changes]));
  since = [...state.unsaved];
  const marker = entry()?.marker;
  if (before && marker && ![before.marker, course.marker].includes(marker)) {
    toast(`${marker} has just marked this.`);
  }
}

export const sync = () => inTurn(() => exchange(state.sheet.question));

/** Show another tab. Resolves to whether that worked. */
export const open = (question) => inTurn(() => exchange(question));

export async function start() {
  state.course = await request("course");
  state.unsaved = Object.keys(localStorage)
    .filter((name) => name.startsWith(state.course.storage))
    .map((name) => JSON.parse(localStorage[name]))
    .sort((one, other) => one.order - other.order);
  await exchange(state.course.questions[0]?.id ?? CODE);
  const poll = () => sync().finally(() => setTimeout(poll, POLL_MS));
  setTimeout(poll, POLL_MS);
  addEventListener("beforeunload", (event) => state.unsaved.length && event.preventDefault());
}
