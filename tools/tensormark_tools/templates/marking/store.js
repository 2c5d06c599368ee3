// Saving changes, and following what other markers do.
//
// A change goes into the browser's storage first and leaves it when the server has it on disk, so
// it outlives both the server and the tab. The server ignores one that it gets twice.

import { request } from "./api.js";
import { isTyping, toast } from "./dom.js";
import { CODE, changed, isSame, nameOf, state } from "./state.js";
import { unfinished } from "./unfinished.js";

const POLL_MS = 1500;
const BATCH = 100;

let stored = new Map(); // The latest changes to each key, as of the last sheet that was shown.
let since = []; // This page's changes that `stored` may lack.
let lastOrder = 0;
let queue = Promise.resolve();
let held = null; // See `pin`.
const ownIds = new Set(); // Of the changes that this page has made.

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

export const isOwn = (change) => ownIds.has(change.id);
export const disagree = (changes) => changes.some((change) => !isSame(change.value, changes[0].value));

/** Every key that begins with these parts, and has been set. */
export function keysUnder(start) {
  const names = new Set([...stored.keys(), ...since.map((change) => nameOf(change.key))]);
  const prefix = `${nameOf(start).slice(0, -1)},`;
  return [...names].filter((name) => name.startsWith(prefix)).map((name) => JSON.parse(name));
}

/**
 * Hold on to a mark as it is when its answer comes into view. This marker's changes build on that
 * and replace only that, so one that another marker saves meanwhile agrees with them or conflicts.
 */
export function pin(key) {
  if (held?.name === nameOf(key) && !disagree(held.changes)) return;
  held = { name: nameOf(key), arrival: latest(key), changes: latest(key), warned: new Set() };
}

export const pinned = () => held;
export const unpin = () => (held = null);
export const seen = (key) => (held?.name === nameOf(key) ? held.changes : latest(key));

/** Store a change for each side. A side that undo brings back keeps its marker's name. */
export function write(key, sides, replaced) {
  const replaces = replaced.map((change) => change.id);
  const changes = sides.map(({ value, marker = state.course.marker }) => {
    lastOrder = Math.max(lastOrder + 1, Date.now());
    return { id: crypto.randomUUID(), key, value, replaces, marker, order: lastOrder };
  });
  if (held?.name === nameOf(key)) held.changes = changes;
  for (const change of changes) {
    ownIds.add(change.id);
    state.unsaved.push(change);
    since.push(change);
    localStorage.setItem(state.course.storage + change.id, JSON.stringify(change));
  }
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
    if (reply.refusals.length) unpin();
    sheet = reply.sheet;
  }
  // While something is held back, the sheet has to come again even if it has not changed.
  const isCurrent = question === state.sheet?.question && !state.sheet.heldBack;
  sheet ??= await request("sheet", { question, known: isCurrent ? state.sheet.version : "" });
  if (sheet) await receive(sheet);
}

const isTypingAMark = () => Boolean(document.activeElement.closest("#marking") && isTyping()) || unfinished()?.id === "adjustment";

async function receive(sheet) {
  const sameTab = sheet.question === state.sheet?.question;
  const regraded = sheet.course !== state.course.version;
  const course = regraded ? await request("course") : state.course;
  // What is being typed replaces only what the marker saw, of the answer that they saw.
  const heldBack = sameTab && state.view === "mark" && (state.editing !== null || isTypingAMark());
  if (heldBack && regraded) return void (state.sheet.heldBack = true);
  if (regraded) {
    state.course = course;
    toast("The results or adjustments have changed, and the page shows the new ones.");
  }
  state.sheet = { ...sheet, heldBack };
  if (heldBack) return;
  stored = new Map(sheet.changes.map(([key, changes]) => [nameOf(key), changes]));
  since = [...state.unsaved];
}

export const sync = () => inTurn(() => exchange(state.sheet.question));

/** Show another tab. Resolves to whether that worked. */
export const open = (question) => inTurn(() => exchange(question));

export async function start(question) {
  state.course = await request("course");
  state.unsaved = Object.keys(localStorage)
    .filter((name) => name.startsWith(state.course.storage))
    .map((name) => JSON.parse(localStorage[name]))
    .sort((one, other) => one.order - other.order);
  await exchange(question ?? state.course.questions[0]?.id ?? CODE);
  const poll = () => sync().finally(() => setTimeout(poll, POLL_MS));
  setTimeout(poll, POLL_MS);
  addEventListener("beforeunload", (event) => state.unsaved.length && event.preventDefault());
}
