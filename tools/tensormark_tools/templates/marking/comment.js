// The comment, with earlier ones to reuse, and the adjustment of points.

import { byId, draw, h } from "./dom.js";
import { isDisputed, mark, markKey, update } from "./mark.js";
import { readPoints, shown } from "./points.js";
import { changed, question, state } from "./state.js";
import { isEdited } from "./unfinished.js";

const PAUSE_MS = 300;
const OFFERED = 5;
const box = byId("comment");
const adjustment = byId("adjustment");
let timer;
let typingOn = false; // Whether this visit to the box has saved yet.
let chosen = -1;

function saveComment() {
  clearTimeout(timer);
  if (box.value === mark().comment) return;
  update({ comment: box.value }, typingOn);
  typingOn = true;
}

/** This question's comments that hold every word typed so far, the most used first. */
function offers() {
  const words = box.value.toLowerCase().split(/\s+/);
  const fits = (text) => text !== box.value && words.every((word) => text.toLowerCase().includes(word));
  const isOwn = ([text, uses]) => uses === 1 && text === savedComment();
  return state.sheet.comments.filter((one) => fits(one[0]) && !isOwn(one)).slice(0, OFFERED).map(([text]) => text);
}

const savedComment = () =>
  state.sheet.changes.find(([key]) => String(key) === String(markKey()))?.[1][0].value?.comment;

function reuse(text) {
  box.value = text;
  saveComment();
  box.blur();
}

function onCommentKey(event) {
  if (event.isComposing) return;
  const texts = offers();
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by && texts.length && (chosen >= 0 || (by > 0 && box.selectionEnd === box.value.length))) {
    chosen = Math.min(chosen + by, texts.length - 1);
    changed();
  } else if (event.key === "Enter" && (texts[chosen] || event.ctrlKey || event.metaKey)) {
    // Any other Enter starts a new line. If it left the box, the next line would run as shortcuts.
    reuse(texts[chosen] ?? box.value);
  } else return;
  event.preventDefault();
}

/** Returns whether the field holds nothing wrong. */
function saveAdjustment() {
  const isEmpty = !adjustment.value.trim();
  const points = isEmpty ? null : readPoints(adjustment, -question().points, question().points);
  if (points === null && !isEmpty) return false;
  adjustment.defaultValue = adjustment.value;
  if (points !== shownAdjustment()) update({ adjustment: points });
  return true;
}

const shownAdjustment = () => (mark().adjustment === null ? null : shown(mark().adjustment));

box.addEventListener("keydown", onCommentKey);
box.addEventListener("focus", () => (typingOn = false));
box.addEventListener("input", () => {
  chosen = -1;
  clearTimeout(timer);
  timer = setTimeout(saveComment, PAUSE_MS);
  changed();
});
box.addEventListener("blur", () => {
  chosen = -1;
  saveComment();
});
addEventListener("pagehide", () => document.activeElement === box && saveComment());
adjustment.addEventListener("blur", saveAdjustment);
adjustment.addEventListener("keydown", (event) => {
  if (event.key === "Escape") adjustment.value = adjustment.defaultValue;
  if (event.key === "Enter" && saveAdjustment()) adjustment.blur();
});

export function drawComment() {
  if (document.activeElement !== box) box.value = mark().comment;
  if (document.activeElement !== adjustment && !isEdited(adjustment)) {
    adjustment.value = adjustment.defaultValue = shownAdjustment() ?? "";
    adjustment.setCustomValidity("");
  }
  box.disabled = adjustment.disabled = isDisputed();
  const texts = box.value && document.activeElement !== box ? [] : offers();
  const offer = (text, at) =>
    h("button.offer", {
      ariaPressed: String(at === chosen),
      title: text,
      tabIndex: -1,
      onmousedown: (event) => event.preventDefault(), // Or the list would go before the click.
      onclick: () => reuse(text),
    }, text);
  draw(byId("reusable"), [texts, chosen], () => [
    texts.length && h("p.faint", {}, "Reuse one: m, ↓, Enter"),
    texts.map(offer),
  ]);
}
