// A conflict, with each side and a button that keeps it.

import { h } from "./dom.js";
import { unpin } from "./store.js";
import { save } from "./undo.js";

/** `sides` are changes to `key`, and `describe` puts a value into words. */
export function conflictBox(title, key, sides, describe) {
  const comments = [...new Set(sides.map(({ value }) => value?.comment).filter(Boolean))];
  const mayLoseOne = comments.length > 0 && sides.some(({ value }) => value && (value.comment !== comments[0] || comments.length > 1));
  const together = h("input", { type: "checkbox", checked: true });
  const keep = (value) => {
    const comment = [...new Set([value?.comment, ...comments])].filter(Boolean).join("\n\n");
    unpin();
    save([key, value && mayLoseOne && together.checked ? { ...value, comment } : value]);
  };
  const side = ({ marker, value }) =>
    h("div.side-of-conflict", {},
      h("span", {}, marker && h("b", {}, `${marker}: `), describe(value)),
      h("button", { onclick: () => keep(value) }, "Keep"));
  return h("div.conflict", {},
    h("h3", {}, title),
    sides.map(side),
    mayLoseOne && h("label.row", {}, together, "Keep the other side's comment too"));
}

export const focusConflict = () => document.querySelector("main:not([hidden]) .conflict button")?.focus();
