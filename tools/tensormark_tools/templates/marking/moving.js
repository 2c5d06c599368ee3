// Moving between entries and tabs.

import { toast } from "./dom.js";
import { CODE, changed, entry, state } from "./state.js";
import { open, sync, valueOf } from "./store.js";

let cameFrom = null; // The question and student to which the code tab returns.

function isListed(one) {
  const [part, parts] = state.share;
  // By hash, so that every marker divides the class alike, whoever hands in later.
  if (parseInt(one.hash.slice(0, 6), 16) % parts !== part) return false;
  if (state.filter === "conflict") return one.state === "conflict";
  return !state.filter || one.ticked.includes(state.filter);
}

/** The entries that the marker steps through. The one in view is always among them. */
export function listed() {
  const current = entry();
  return state.sheet.entries.filter((one) => one === current || isListed(one));
}

export function goTo(student) {
  state.student = student;
  state.editing = null;
  changed();
}

/** Go to the first entry that needs marking, unless the one in view belongs here. */
export function settle(force = false) {
  if (entry() && !(force && !isListed(entry()))) return;
  const entries = state.sheet.entries.filter(isListed);
  const first = entries.find(needsMarking) ?? entries[0] ?? entry() ?? state.sheet.entries[0];
  state.student = first?.students[0] ?? null;
}

function needsMarking(one) {
  const unsaved = state.unsaved.some((change) => String(change.key) === String(one.key));
  if (!unsaved) return one.state === "unmarked" || one.state === "conflict";
  const value = valueOf(one.key);
  const isGiven = value?.points ?? value?.award ?? value?.adjustment;
  return !isGiven && !Object.keys(value?.ticked ?? {}).length;
}

export function step(by) {
  const entries = listed();
  const next = entries[entries.indexOf(entry()) + by];
  if (next) goTo(next.students[0]);
  else toast(by > 0 ? "This is the last one." : "This is the first one.");
}

export function nextUnmarked() {
  const entries = listed();
  const at = entries.indexOf(entry());
  const next = [...entries.slice(at + 1), ...entries.slice(0, at)].find(needsMarking);
  if (next) goTo(next.students[0]);
  else if (entry() && needsMarking(entry())) toast("This is the last one to mark.");
  else toast("Nothing here is left to mark. Press ] for the next question.");
}

export function nextAuthor() {
  const { students } = entry();
  goTo(students[(students.indexOf(state.student) + 1) % students.length]);
}

export async function openTab(question, student = null) {
  state.editing = null;
  const from = { question: state.sheet.question, student: state.student };
  if (question === from.question || !(await open(question))) return sync();
  cameFrom = question === CODE ? from : null;
  state.filter = "";
  state.student = student;
  settle();
  changed();
}

export function stepTab(by) {
  const tabs = [...state.course.questions.map((question) => question.id), CODE];
  return openTab(tabs.at((tabs.indexOf(state.sheet.question) + by) % tabs.length));
}

export function toggleCode() {
  if (state.sheet.question !== CODE) return openTab(CODE, state.student);
  if (cameFrom) return openTab(cameFrom.question, cameFrom.student);
}
