// The keyboard, and the lists of its keys.

import { focusConflict } from "./conflicts.js";
import { byId, fill, h, isTyping, key, toast } from "./dom.js";
import { award, rubric, tickByKey, toggleApart } from "./mark.js";
import { nextAuthor, nextUnmarked, pendingMove, step, stepTab, toggleCode } from "./moving.js";
import { NEW, edit } from "./rubric.js";
import { CODE, changed, entry, state } from "./state.js";
import { focusSearch } from "./search.js";
import { redo, undo } from "./undo.js";
import { MANUAL, pendingWork, problemAt, showFiles } from "./work.js";
import { toggleShowing } from "./written.js";

const inCode = () => state.view === "mark" && state.sheet.question === CODE;
const IN_EVERY_VIEW = ["u", "y", "/", "[", "]", "?"];
const onAnswer = (action) => () => !inCode() && entry() && action();
let choosingItem = false; // After "e", a digit opens its item.
let busy = null; // A change of tab that later keys wait for.

function toggleNames() {
  state.showNames = !state.showNames;
  changed();
}

function chooseItem() {
  choosingItem = true;
  toast("Press the digit of the item to change.");
}

function comment() {
  if (!inCode()) byId("comment").focus();
  else if (state.course.manual) edit(MANUAL);
}

function scroll(by) {
  const pane = document.querySelector("main:not([hidden]) .paper");
  pane.scrollBy(0, (by * pane.clientHeight) / 3);
}

// Keys, what they do, the action, and the name of a button in the footer.
const COMMANDS = [
  [["ArrowLeft", "k"], "Back", () => step(-1), "Back"],
  [["ArrowRight", "j"], "Next", () => step(1), "Next"],
  [["ArrowUp"], "Scroll the answer or the code up", () => scroll(-1)],
  [["ArrowDown"], "And down", () => scroll(1)],
  [["n"], "Next that is unmarked or in conflict", nextUnmarked, "Next unmarked"],
  [["u"], "Undo (also Ctrl+Z)", undo, "Undo"],
  [["y"], "Redo (also Ctrl+Shift+Z)", redo, "Redo"],
  [["f"], "Full marks", onAnswer(() => award("full"))],
  [["x"], "No marks", onAnswer(() => award("zero"))],
  [["Delete", "Backspace"], "Leave it unmarked", onAnswer(() => award(null))],
  [["m"], "Comment or, beside the code, give the points marked by hand", comment],
  [["p"], "Adjust this answer's points", onAnswer(() => byId("adjustment").select() ?? byId("adjustment").focus())],
  [["r"], "Add a rubric item", onAnswer(() => edit(NEW))],
  [["e"], "Then a digit: reword, reprice or remove that item", onAnswer(chooseItem)],
  [["s"], "Next student who gave this same answer", onAnswer(nextAuthor)],
  [["a"], "Mark this student apart from identical answers", onAnswer(toggleApart)],
  [["t"], "The answer as it was typed, and back", onAnswer(() => toggleShowing("typed"))],
  [["o"], "The student's files, and back", () => (inCode() ? showFiles() : toggleShowing("files"))],
  [["/"], "Find a student", focusSearch],
  [["c"], "To the student's own view, and back", toggleCode],
  [["v"], "To a conflict's choices: Tab moves and Enter keeps", focusConflict],
  [["["], "Previous tab", () => stepTab(-1)],
  [["]"], "Next tab", () => stepTab(1)],
  [["h"], "Show or hide names", toggleNames, "Names"],
  [["?"], "These keys", () => byId("help").showModal(), "Keys"],
];

function onDigit(at, opensItem) {
  const chosen = inCode() ? problemAt(at) : entry() && rubric().items[at];
  if (!chosen) return;
  if (inCode() || opensItem) edit(chosen.id);
  else tickByKey(chosen);
}

function actionFor(event) {
  const name = event.key.length === 1 ? event.key.toLowerCase() : event.key; // Caps Lock.
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return name === "z" && (event.shiftKey ? redo : undo);
  const command = COMMANDS.find(([keys]) => keys.includes(name));
  if (state.view !== "mark" && !IN_EVERY_VIEW.includes(name)) return null;
  if (event.altKey && !"[]/".includes(name)) return null; // Some keyboards need Alt for these.
  // By its place, since Shift and the keyboard's layout change what a digit's key types.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (!command && !digit) {
    if (event.key !== "Shift") choosingItem = false;
    return null;
  }
  return () => {
    // Read when the key acts, since the "e" before it may have been waiting its turn.
    const opensItem = choosingItem;
    choosingItem = false;
    if (command) return command[2]();
    return onDigit(((Number(digit) + 9) % 10) + (event.shiftKey ? 10 : 0), opensItem);
  };
}

function perform(action) {
  const first = busy ?? pendingMove() ?? (inCode() && pendingWork());
  // A key that waited is dropped if an earlier one has opened a field: it was meant as text.
  const later = () => isTyping() || action();
  const result = first ? first.then(() => inCode() && pendingWork()).then(later) : action();
  if (!(result instanceof Promise)) return;
  const waiting = result.finally(() => busy === waiting && (busy = null));
  busy = waiting;
}

function onKey(event) {
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") return document.activeElement.blur();
  if (isTyping() || event.defaultPrevented) return;
  if (event.target.matches("select") && /^Arrow(Up|Down)/.test(event.key)) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down moves on, but does not tick and untick.
  if (!event.repeat || /^(Arrow|[jk]$)/.test(event.key)) perform(action);
}

export function listenToKeys() {
  const label = (name) => key({ ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" }[name] ?? name);
  const line = (keys, text) => h("tr", {}, h("td", {}, keys), h("td", {}, text));
  fill(byId("commands"), COMMANDS.filter((command) => command[3]).map(([keys, , action, name]) =>
    h(`button.quiet.${IN_EVERY_VIEW.includes(keys[0]) ? "" : "marking"}`, { onclick: () => perform(action) }, label(keys[0]), name)));
  fill(byId("help"),
    h("form.spread", { method: "dialog" }, h("h2", {}, "Keys"), h("button.quiet", {}, key("Esc"), "Close")),
    h("table", {},
      line([key("1"), "…", key("0")], "Tick an item, or override a problem. With Shift: 11 to 20"),
      COMMANDS.map(([keys, text]) => line(keys.map(label), text))));
  addEventListener("keydown", onKey);
}
