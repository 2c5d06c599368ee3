// Changes to the mark of the answer in view.

import { toast } from "./dom.js";
import { entry, nameOf, state } from "./state.js";
import { amend, latest, save, valueOf } from "./store.js";

const EMPTY = { ticked: {}, award: null, adjustment: null, comment: "" };

const sharedKey = () => ["mark", state.sheet.question, entry().hash];
const apartKey = () => [...sharedKey(), state.student];
export const isApart = () => latest(apartKey()).some((change) => change.value);
export const markKey = () => (isApart() ? apartKey() : sharedKey());
export const mark = () => valueOf(markKey()) ?? EMPTY;

/** The values of a key that conflict, or none. */
export function rivals(key) {
  const changes = latest(key);
  const sorted = (value) => value?.ticked ? { ...value, ticked: Object.keys(value.ticked).sort() } : value;
  return new Set(changes.map((change) => nameOf(sorted(change.value)))).size > 1 ? changes : [];
}

/** The server's rubric, with the changes that it has not yet seen. */
export function rubric() {
  const { question, rubric } = state.sheet;
  const items = new Map(rubric.items.map((item) => [item.id, item]));
  let { start } = rubric;
  for (const { key, value } of state.unsaved.filter((change) => change.key[1] === question)) {
    if (key[0] === "start") start = value?.start ?? start;
    if (key[0] !== "item") continue;
    if (value) items.set(key[2], { uses: 0, ...items.get(key[2]), id: key[2], ...value });
    else items.delete(key[2]);
  }
  return { ...rubric, start, items: [...items.values()] };
}

export function update(fields, typingOn = false) {
  if (rivals(markKey()).length) return toast("First choose which of the marks to keep.");
  state.editing = null;
  const value = { ...mark(), ...fields };
  if (typingOn) amend(markKey(), value);
  else save([markKey(), value]);
}

export function tick({ id, text, points }) {
  const { [id]: wasTicked, ...others } = mark().ticked;
  const ticked = wasTicked ? others : { ...others, [id]: { text, points } };
  // Full marks or zero would hide an item's points, so an item with points takes their place.
  update({ ticked, award: Number(points) ? null : mark().award });
}

export function award(which) {
  if (mark().award === which) return update({ award: null });
  update({ award: which, ticked: {}, adjustment: null });
}

export function toggleApart() {
  if (isApart()) return save([apartKey(), null]);
  if (entry().students.length === 1) return toast("Nobody else gave this answer.");
  save([apartKey(), rivals(sharedKey()).length ? EMPTY : mark()]);
}
