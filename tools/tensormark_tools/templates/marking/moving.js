// Moving between views, tabs and entries. The browser's history keeps the place.

import { toast } from "./dom.js";
import { CODE, changed, entry, place, state } from "./state.js";
import { open, valueOf } from "./store.js";
import { mayLeave } from "./unfinished.js";

const REMEMBER_MS = 80; // Browsers limit how often history may be written.
let cameFrom = null; // The question and student to which a student's view returns.
let moving = null;
let rememberTimer;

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
  if (mayLeave()) Object.assign(state, { student, editing: null });
  changed();
}

const isByAnother = (one) => Boolean(one?.marker) && one.marker !== state.course.marker;
const middleOf = (entries) => entries[Math.floor(entries.length / 2)];

/** Go to an entry that needs marking, unless the one in view belongs here. */
export function settle(force = false) {
  // A partner, or somebody who handed in nothing, has a view and no entry.
  const isShown = entry() || (state.sheet.question === CODE && state.course.students[state.student]);
  if (isShown && !(force && !(entry() && isListed(entry())))) return;
  const entries = state.sheet.entries.filter(isListed);
  const waiting = entries.filter(needsMarking);
  // Another marker is probably working from the top.
  const joinsAnother = entries.some(isByAnother) && !entries.some((one) => one.marker === state.course.marker);
  const first = (joinsAnother ? middleOf(waiting) : waiting[0]) ?? entries[0] ?? entry() ?? state.sheet.entries[0];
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
  const next = [...entries.slice(at + 1), ...entries.slice(0, Math.max(at, 0))].find(needsMarking);
  if (next) goTo(next.students[0]);
  else toast(whatIsLeft());
}

function whatIsLeft() {
  const { entries, progress, question } = state.sheet;
  const unlisted = entries.filter((one) => one !== entry() && needsMarking(one)).length;
  if (unlisted) return `Your filter or share hides ${unlisted} more to mark.`;
  if (entry() && needsMarking(entry())) return "This is the last one to mark.";
  const waits = ({ id }) => id !== question && (progress[id].done < progress[id].total || progress[id].conflicts);
  const titles = sheetTabs().filter(waits).map((tab) => tab.title);
  return titles.length ? `This is done. Still to mark: ${titles.join(", ")}.` : "Everything is marked. To do has the next step.";
}

export function nextAuthor() {
  const { students } = entry();
  goTo(students[(students.indexOf(state.student) + 1) % students.length]);
}

export const sheetTabs = () => [...state.course.questions, { id: CODE, title: "Students" }];

/** Go to a place, as `place()` gives one. Resolves to whether that worked. */
export function show(wanted, isNew = true) {
  const own = (moving = move(wanted, isNew).finally(() => moving === own && (moving = null)));
  return own;
}

/** A promise while another tab is on its way, so that keys do not act on the one being left. */
export const pendingMove = () => moving;

async function move(wanted, isNew) {
  if (!mayLeave()) return false;
  const from = place();
  const { view = "mark", question = from.question } = wanted;
  const isSameTab = question === from.question;
  state.editing = null;
  if (!isSameTab && !(await open(question))) return false;
  const { student = isSameTab ? from.student : null, filter = isSameTab ? from.filter : "" } = wanted;
  if (!isSameTab) cameFrom = question === CODE ? from : null;
  Object.assign(state, { view, student, filter });
  settle();
  if (isNew && JSON.stringify(from) !== JSON.stringify(place())) {
    history.replaceState(from, "");
    history.pushState(place(), "");
  }
  changed();
  return true;
}

/** Open a student whom staff asked for by name. Other names stay hidden. */
export function showStudent(student, question = CODE) {
  state.named = student;
  return show({ question, student });
}

export function rememberPlace() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(() => history.replaceState(place(), ""), REMEMBER_MS);
}

addEventListener("popstate", ({ state: wanted }) => {
  clearTimeout(rememberTimer);
  if (wanted) show(wanted, false);
});

export function stepTab(by) {
  const places = [{ view: "todo" }, ...sheetTabs().map(({ id }) => ({ view: "mark", question: id })), { view: "class" }];
  const at = places.findIndex(({ view, question = state.sheet.question }) => view === state.view && question === state.sheet.question);
  return show(places.at((at + by) % places.length));
}

export function toggleCode() {
  if (state.sheet.question !== CODE) return show({ question: CODE, student: state.student });
  if (cameFrom) return show(cameFrom);
}
