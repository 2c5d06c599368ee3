// Points as markers type and read them. They travel as decimal text, and the server adds them up.

import { h } from "./dom.js";

export const shown = (points) => String(Math.round(Number(points) * 10000) / 10000);
export const signed = (points) =>
  (Number(points) > 0 ? "+" : "") + shown(points).replace("-", "−");

/** The field's number, or null after saying what is wrong. "−0,5" is -0.5. */
export function readPoints(field, least, most) {
  const text = field.value.trim().replace(/[−–]/, "-").replace(",", ".");
  const isNumber = /^[+-]?(\d+\.?\d{0,4}|\.\d{1,4})$/.test(text);
  if (isNumber && Number(text) >= least && Number(text) <= most) return shown(text);
  return complain(field, `Give a number from ${shown(least)} to ${shown(most)}.`);
}

export function complain(field, message) {
  field.setCustomValidity(message);
  field.reportValidity();
  field.addEventListener("input", () => field.setCustomValidity(""), { once: true });
  return null;
}

export const pointsField = (value, placeholder) =>
  h("input.points", { name: "points", defaultValue: value, placeholder, ariaLabel: "Points", required: true });
