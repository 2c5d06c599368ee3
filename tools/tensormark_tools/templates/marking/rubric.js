// The rubric: ticking its items, and adding, changing and removing them.

import { request } from "./api.js";
import { byId, confirmed, count, draw, form, h, key, toast } from "./dom.js";
import { award, mark, rubric, tick } from "./mark.js";
import { complain, pointsField, readPoints, signed } from "./points.js";
import { changed, question, state } from "./state.js";
import { latest, sync } from "./store.js";
import { save } from "./undo.js";
import { mayLeave } from "./unfinished.js";

export const NEW = "new";
let isAsking = false; // A second click must not make the change twice.
export const itemKey = (id) => ["item", state.sheet.question, id];
export const startKey = () => ["start", state.sheet.question];

/** Items 1 to 10 have the digits, and the next ten the digits with Shift. */
export const digitOf = (at) => (at < 20 ? `${at < 10 ? "" : "⇧"}${(at + 1) % 10}` : "·");

/** Open the form of a rubric item, a problem or a line, or with null close it. */
export function edit(id) {
  if (id !== null && !mayLeave()) return;
  state.editing = id;
  if (id === null) document.activeElement.blur();
  changed();
  const field = document.querySelector("main:not([hidden]) form:not(.decision) :is(input, textarea)");
  field?.focus();
  field?.select();
}

/** Change the rubric, after saying how many marks that moves. */
async function saveForAll(...pairs) {
  if (isAsking) return;
  isAsking = true;
  try {
    await sync();
    const changes = pairs.map(([key, value]) => ({ id: crypto.randomUUID(), key, value, replaces: latest(key).map(({ id }) => id) }));
    const { moved } = await request("preview", { question: state.sheet.question }, changes);
    if (moved && !(await confirmed(`This changes the points of ${count(moved, "student")}.`))) return;
    edit(null);
    save(...pairs);
  } catch (error) {
    toast(error.message);
  } finally {
    isAsking = false;
  }
}

function submit(id, fields) {
  const most = question().points;
  const points = readPoints(fields.points, -most, most);
  const text = fields.text.value.trim();
  if (points === null || !text) return;
  const isFirst = !rubric().items.some((item) => Number(item.points));
  // Counting from full marks, a "2" that was meant to deduct would silently do nothing.
  if (!isFirst && rubric().start === "full" && Number(points) > 0 && !fields.points.value.includes("+")) {
    return complain(fields.points, `Type -${points} to deduct, or +${points} to give points back.`);
  }
  const changes = [[itemKey(id === NEW ? crypto.randomUUID() : id), { text, points }]];
  // The first item with points says which way the question counts.
  const start = Number(points) > 0 ? "zero" : "full";
  const isUnused = state.sheet.entries.every((one) => !["marked", "conflict"].includes(one.state));
  if (isFirst && isUnused && Number(points)) changes.unshift([startKey(), { start }]);
  if (id !== NEW) return saveForAll(...changes);
  edit(null);
  save(...changes);
}

function itemForm(item, start) {
  const { id = NEW, text = "", points, uses } = item ?? {};
  const remove = () => saveForAll([itemKey(id), null]);
  return form((fields) => submit(id, fields), () => edit(null),
    h("div.row", {},
      pointsField(item ? signed(points) : "", start === "full" ? "−1" : "+1"),
      h("input.wide", { name: "text", defaultValue: text, placeholder: "What the student will read",
        ariaLabel: "Rubric item", required: true, maxLength: 2000 })),
    h("div.row", {},
      h("button.primary", {}, item ? "Save" : "Add"),
      h("button", { type: "button", onclick: () => edit(null) }, "Cancel"),
      item && h("button.bad", { type: "button", onclick: remove }, "Remove"),
      uses && h("span.faint", {}, `In ${count(uses, "mark")}`)));
}

function itemRow(item, at, isTicked) {
  const sign = ["bad", "faint", "good"][Math.sign(item.points) + 1];
  return h("div.item", {},
    h("button.tick", { ariaPressed: String(isTicked), onclick: (event) => event.detail < 2 && tick(item) },
      key(digitOf(at)),
      h(`b.${sign}`, {}, signed(item.points)),
      h("span.text", {}, item.text),
      item.uses && h("span.faint", { title: "Students who have it" }, `×${item.uses}`)),
    h("button.quiet", { title: `Change it (e, then ${digitOf(at)})`, onclick: () => edit(item.id) }, "Edit"));
}

export function drawRubric() {
  const { items, start } = rubric();
  const { ticked, award: awarded } = mark();
  const flip = () => mayLeave() && saveForAll([startKey(), { start: start === "full" ? "zero" : "full" }]);
  const quick = (which, letter, text) =>
    h("button.tick", { ariaPressed: String(awarded === which), onclick: () => award(which) }, key(letter), text);
  // An open form is left alone, so that what was typed stays.
  const data = [state.sheet.question, state.editing ?? [items, start, ticked, awarded]];
  draw(byId("rubric"), data, () => [
    h("div.item", {}, quick("full", "f", "Full marks"), quick("zero", "x", "No marks"),
      h("button.quiet", { title: "Leave it unmarked (Delete)", onclick: () => award(null) }, "Clear")),
    items.map((item, at) =>
      item.id === state.editing ? itemForm(item, start) : itemRow(item, at, item.id in ticked)),
    state.editing === NEW ? itemForm(null, start) : h("div.spread", {},
      h("button.quiet", { onclick: () => edit(NEW) }, key("r"), "Add an item"),
      h("button.quiet", { id: "start", onclick: flip, title: "Switch, for every answer to this question" },
        start === "full" ? "Items count from full marks" : "Items count from zero")),
  ]);
}
