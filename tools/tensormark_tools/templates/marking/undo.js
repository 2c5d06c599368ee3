// Making changes, undoing them and redoing them. Undo takes back only what this page did.

import { count, toast } from "./dom.js";
import { show } from "./moving.js";
import { EMPTY_MARK, changed, isSame, nameOf, place, state } from "./state.js";
import { isOwn, latest, seen, sync, unpin, write } from "./store.js";
import { mayLeave } from "./unfinished.js";

const undoable = [];
const redoable = [];

/** Note a step. Its `undo` and `redo` return why they left something as it is, if they did. */
export function record(step) {
  redoable.length = 0;
  undoable.push({ ...step, place: place() });
}

/** What a key holds before any change: an item from assignment.toml, or else nothing. */
function startingValue([kind, , id]) {
  const item = kind === "item" && state.sheet.rubric.items.find((one) => one.id === id);
  return item ? { text: item.text, points: String(item.points) } : null;
}

/** Set keys to values, as one step. */
export function save(...pairs) {
  const edits = pairs.map(([key, value]) => {
    const earlier = seen(key);
    const before = earlier.length ? earlier : [{ value: startingValue(key) }];
    write(key, [{ value }], earlier);
    return { key, before, after: [{ value }], isFirst: !earlier.some(isOwn) };
  });
  const restoreAll = (from, to) => edits.map((edit) => restore(edit, from, to)).find(Boolean);
  record({ edits, undo: () => restoreAll("after", "before"), redo: () => restoreAll("before", "after") });
  changed();
  sync();
}

/** Like `save`, but part of the last step if that set the same key, as typing on does. */
export function amend(key, value) {
  const last = undoable.at(-1)?.edits?.at(-1);
  save([key, value]);
  if (!last || nameOf(last.key) !== nameOf(key)) return;
  undoable.pop();
  last.after = [{ value }];
}

/** Take a key from one side of an edit to the other, around what other markers have done since. */
function restore(edit, from, to) {
  const { key } = edit;
  const standing = latest(key);
  const own = standing.filter(isOwn);
  const others = standing.filter((change) => !isOwn(change));
  // With this page's first change withdrawn, what another marker did at the same time stands alone.
  const withdraws = to === "before" && edit.isFirst && own.length > 0 && others.length > 0;
  if (withdraws) edit.before = others;
  const current = own.length ? own : others;
  const uses = key[0] === "item" && state.sheet.rubric.items.find((item) => item.id === key[2])?.uses;
  if (uses && to === "before" && !edit.before[0].value) return `The item is now in ${count(uses, "mark")}, so it stays.`;
  const isAsLeft = current.every((one) => edit[from].some((side) => isSame(one.value, side.value)));
  if (isAsLeft || withdraws) return void write(key, edit[to], current);
  const value = key[0] === "mark" && [current, edit[from], edit[to]].every((sides) => sides.length === 1)
    ? merged(...[current, edit[from], edit[to]].map(([side]) => side.value ?? EMPTY_MARK))
    : current[0].value;
  if (isSame(value, current[0].value ?? EMPTY_MARK) || value === current[0].value) {
    return `${others[0]?.marker ?? "Another marker"} has changed this since, so it stays.`;
  }
  write(key, [{ value }], current);
}

/** The mark `current`, with only the differences between `from` and `to` applied. */
function merged(current, from, to) {
  const kept = Object.entries(current.ticked).filter(([id]) => id in to.ticked || !(id in from.ticked));
  const added = Object.entries(to.ticked).filter(([id]) => !(id in from.ticked));
  const field = (name) => [name, current[name] === from[name] ? to[name] : current[name]];
  return { ticked: Object.fromEntries([...kept, ...added]), ...Object.fromEntries(["award", "adjustment", "comment"].map(field)) };
}

export const undo = () => move(undoable, redoable, "undo", "Undone.");
export const redo = () => move(redoable, undoable, "redo", "Redone.");

async function move(from, to, action, message) {
  if (!from.length) return toast(`Nothing to ${action}.`);
  if (!mayLeave()) return;
  const step = from.at(-1);
  await sync(); // To see what other markers have done.
  if (!(await show(step.place))) return;
  try {
    const refusal = await step[action]();
    from.pop();
    if (!refusal) to.push(step);
    unpin();
    toast(refusal || message);
  } catch (error) {
    toast(error.message);
  }
  changed();
  sync();
}
