// Text that has been typed and not saved. The page stays where it is until that is saved or dropped.

import { toast } from "./dom.js";

export function isEdited(field) {
  if (field.matches("select")) return !field.selectedOptions[0]?.defaultSelected;
  return field.type !== "checkbox" && field.value !== field.defaultValue;
}

const FIELDS = "main:not([hidden]) :is(form :is(input, textarea, select), #adjustment)";
export const unfinished = () => [...document.querySelectorAll(FIELDS)].find(isEdited);

export function mayLeave() {
  const field = unfinished();
  if (!field) return true;
  field.closest("details")?.setAttribute("open", "");
  field.focus();
  toast("Finish what you typed here, or press Esc to drop it.");
  return false;
}

const shownHtml = new WeakMap();

/** Show HTML from the server, keeping what is typed in its forms, and which parts are open. */
export function drawHtml(element, html) {
  if (shownHtml.get(element) === html) return;
  shownHtml.set(element, html);
  const typed = [...element.querySelectorAll("input, select")]
    .filter((field) => isEdited(field) || field === document.activeElement)
    .map((field) => [field, field.form.getAttribute("id"), field === document.activeElement]);
  const parts = [...element.querySelectorAll("details[id]")];
  element.innerHTML = html;
  for (const link of element.querySelectorAll(".prose a")) link.target = "_blank";
  for (const { id, open } of parts) document.getElementById(id)?.toggleAttribute("open", open);
  for (const [old, formId, hadFocus] of typed) {
    const field = document.getElementById(formId)?.elements[old.name];
    if (field) field.value = old.value;
    else if (isEdited(old)) toast(`That was settled elsewhere, so “${old.value}” is dropped.`);
    if (hadFocus) field?.focus();
  }
}

addEventListener("beforeunload", (event) => unfinished() && event.preventDefault());

// Before any form's own handler, which may close it.
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || !target.form || ![...target.form.querySelectorAll("input, textarea, select")].some(isEdited)) return;
  target.form.reset();
  toast("What you typed is dropped.");
}, { capture: true });
