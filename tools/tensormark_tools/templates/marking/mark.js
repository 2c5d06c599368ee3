// Changes to the mark of the answer in view.

import { toast } from "./dom.js";
import { EMPTY_MARK, entry, isSame, state } from "./state.js";
import { disagree, latest, pinned, seen } from "./store.js";
import { amend, save } from "./undo.js";
import { mayLeave, unfinished } from "./unfinished.js";

const sharedKey = () => ["mark", state.sheet.question, entry().hash];
const apartKey = () => [...sharedKey(), state.student];
export const isApart = () => latest(apartKey()).some((change) => change.value);
export const markKey = () => (isApart() ? apartKey() : sharedKey());

/** The mark that keys act on. It leaves out what others have saved while the answer was in view. */
export const mark = () => seen(markKey()).at(-1)?.value ?? EMPTY_MARK;
export const isDisputed = () => disagree(seen(markKey()));

/** The changes to a key that conflict, or none. */
export const rivals = (key) => (disagree(latest(key)) ? latest(key) : []);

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
  if (isDisputed()) return toast("First choose which of the marks to keep.");
  if (!unfinished()) state.editing = null;
  const value = { ...mark(), ...fields };
  if (isSame(value, mark())) return;
  if (typingOn) amend(markKey(), value);
  else save([markKey(), value]);
}

export function tick({ id, text, points }) {
  if (!mayLeave()) return;
  const { ticked: { [id]: wasTicked, ...others }, award } = mark();
  if (wasTicked) return update({ ticked: others });
  // Full marks would hide an item that adds, and zero one that deducts, so it takes their place.
  const isHidden = !Object.keys(others).length && Number(points) * (award === "full" ? 1 : -1) > 0;
  update({ ticked: { ...others, [id]: { text, points } }, award: isHidden ? null : award });
}

/** A key is pressed without looking, so at first it leaves another marker's tick alone. */
export function tickByKey(item) {
  const { arrival, warned } = pinned();
  const theirs = arrival.find(({ marker, value }) => marker !== state.course.marker && value?.ticked[item.id]);
  if (!theirs || !mark().ticked[item.id] || warned.has(item.id)) return tick(item);
  warned.add(item.id);
  toast(`${theirs.marker} has ticked this already. Press again to untick it.`);
}

/** With null, the answer is unmarked again. Its comment stays. */
export function award(which) {
  if (mayLeave()) update({ award: which, ticked: {}, adjustment: null });
}

export function toggleApart() {
  if (!mayLeave()) return;
  if (isApart()) return save([apartKey(), null]);
  if (entry().students.length === 1) return toast("Nobody else gave this answer.");
  save([apartKey(), isDisputed() ? EMPTY_MARK : mark()]);
}
