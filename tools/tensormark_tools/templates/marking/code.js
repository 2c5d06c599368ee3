// A student's code, and staff's comments on its lines.

import { conflictBox } from "./conflicts.js";
import { draw, form, h } from "./dom.js";
import { rivals } from "./mark.js";
import { edit } from "./rubric.js";
import { nameOf, state } from "./state.js";
import { keysUnder, latest, valueOf } from "./store.js";
import { save } from "./undo.js";

function commentForm(key, text) {
  const set = (value) => {
    edit(null);
    save([key, value]);
  };
  const given = valueOf(key);
  const submit = ({ comment }) => comment.value.trim() && set({ comment: comment.value.trim(), text });
  return form(submit, () => edit(null),
    h("textarea", { name: "comment", rows: 2, defaultValue: given?.comment ?? "", required: true, maxLength: 2000,
      ariaLabel: "Comment on this line", placeholder: "A comment, which the student will see beside this line" }),
    h("div.row", {},
      h("button.primary", { title: "Ctrl+Enter" }, "Save"),
      h("button", { type: "button", onclick: () => edit(null) }, "Cancel"),
      given && h("button.bad", { type: "button", onclick: () => set(null) }, "Remove")));
}

/** `text` is the line now, or undefined if the file no longer has one of that number. */
function comment(key, text) {
  const given = valueOf(key);
  if (state.editing === nameOf(key)) return commentForm(key, text ?? given.text);
  if (rivals(key).length) return conflictBox("This line has two comments.", key, rivals(key), (value) => value?.comment ?? "None");
  return given && h("div.hint", {},
    given.text !== text && h("p.warn", {}, `On an earlier hand-in, where ${key[2]}, line ${key[3]} was: `, h("code", {}, given.text)),
    h("div.spread", {}, h("span.typed", {}, given.comment), h("button.quiet", { onclick: () => edit(nameOf(key)) }, "Edit")));
}

export function drawCode(pane, { author, hash, files }) {
  const keys = keysUnder(["line", author]);
  const isOpen = state.editing?.startsWith('["line"');
  const commented = new Set([...keys.map(nameOf), state.editing]);
  const listing = ({ name, lines }) => [
    h("h3.file", {}, name, h("span.faint", {}, " Click a line's number to comment on it.")),
    h("div.listing", {}, lines.map((text, at) => {
      const key = ["line", author, name, String(at + 1)];
      const number = h("button", { tabIndex: -1, title: "Comment on this line", onclick: () => edit(nameOf(key)) }, key[3]);
      return [h("div.line", {}, number, h("span", {}, text)), commented.has(nameOf(key)) && comment(key, text)];
    })),
  ];
  const isGone = ([, , name, number]) => files.find((file) => file.name === name)?.lines[number - 1] === undefined;
  // An open form is left alone, so that what was typed stays.
  draw(pane, [author, hash, files.map((file) => file.name), isOpen ? state.editing : keys.map(latest)], () => [
    keys.filter(isGone).map((key) => comment(key, undefined)),
    files.map(listing),
  ]);
}
