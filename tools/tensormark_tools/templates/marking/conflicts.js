// A conflict, with each side and a button that keeps it.

import { h } from "./dom.js";
import { save } from "./store.js";

/** `sides` are changes to `key`, and `describe` puts a value into words. */
export function conflictBox(title, key, sides, describe) {
  const side = ({ marker, value }) =>
    h("div.side-of-conflict", {},
      h("span", {}, marker && h("b", {}, `${marker}: `), describe(value)),
      h("button", { onclick: () => save([key, value]) }, "Keep"));
  return h("div.conflict", {}, h("h3", {}, title), sides.map(side));
}

export const focusConflict = () => document.querySelector("main:not([hidden]) .conflict button")?.focus();
