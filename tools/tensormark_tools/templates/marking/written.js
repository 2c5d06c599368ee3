// A written question's tab: the question, one answer, and its mark.

import { request } from "./api.js";
import { drawComment } from "./comment.js";
import { conflictBox } from "./conflicts.js";
import { byId, count, draw, fill, h, key, prose } from "./dom.js";
import { fileList } from "./files.js";
import { isApart, mark, markKey, rivals, rubric, toggleApart } from "./mark.js";
import { goTo, listed, toggleCode } from "./moving.js";
import { shown, signed } from "./points.js";
import { drawRubric, itemKey, startKey } from "./rubric.js";
import { changed, entry, isSame, labelOf, nameOf, question, ruling, state } from "./state.js";
import { latest, pin, seen, unpin } from "./store.js";

const AHEAD = 3;
const KEPT = 30;
let inView; // What the answer's pane shows, or is about to.

const prepared = new Map(); // Recent and coming answers, as promises of their elements.

/** Building an answer's elements ahead also loads its figures. */
function answerOf(hash, student) {
  const query = { question: state.sheet.question, hash, student };
  const name = nameOf([state.course.version, query]);
  if (!prepared.has(name)) {
    prepared.set(name, request("answer", query).then((reply) => ({ answer: paper(reply), typed: h("pre", {}, reply.typed) })));
    prepared.get(name).catch(() => prepared.delete(name));
    if (prepared.size > KEPT) prepared.delete(prepared.keys().next().value);
  }
  return prepared.get(name);
}

const paper = ({ html, notes, whole }) => [
  notes.map((note) => h("p.note.warn", {}, note)),
  html ? prose(html) : h("p.faint", {}, notes.length
    ? "No text was found. Press o to see the files that were handed in."
    : "Blank. It scores 0 unless you mark it."),
  whole && h("details", {}, h("summary.faint", {}, "The whole file"), prose(whole)),
];

function drawAnswer() {
  const pane = byId("answer");
  const wanted = nameOf([state.course.version, state.sheet.question, entry()?.hash, state.student, state.showing]);
  if (wanted === inView) return;
  inView = wanted;
  fill(pane, !entry() && h("p.faint", {}, "Nobody has handed in."));
  if (!entry()) return;
  if (state.showing === "files") return void fill(pane, fileList(state.student, true));
  answerOf(entry().hash, state.student).then(
    (elements) => {
      if (inView !== wanted) return;
      fill(pane, elements[state.showing]).parentElement.scrollTop = 0;
    },
    (error) => {
      if (inView !== wanted) return;
      inView = null; // So that the next drawing tries again.
      fill(pane, h("p.bad", {}, error.message));
    },
  );
  const entries = listed();
  const at = entries.indexOf(entry());
  const later = entries.slice(at + 1);
  const coming = [...later.slice(0, AHEAD), ...later.filter((one) => one.state === "unmarked").slice(0, AHEAD)];
  coming.forEach((one) => answerOf(one.hash, one.students[0]));
}

/** Show the text as typed, or the student's files, in place of the answer. Again goes back. */
export function toggleShowing(what) {
  state.showing = state.showing === what ? "answer" : what;
  changed();
}

function authors() {
  const toggle = (what, letter, text) =>
    h("button.quiet", { ariaPressed: String(state.showing === what), onclick: () => toggleShowing(what) }, key(letter), text);
  const { students, blank } = entry();
  const option = (id) => h("option", { value: id, selected: id === state.student }, labelOf(id));
  return [
    h("div.spread", {},
      students.length === 1
        ? h("h2", {}, labelOf(state.student))
        : h("select", { ariaLabel: "Student", onchange: (event) => goTo(event.target.value) }, students.map(option)),
      h("span.row", {},
        toggle("typed", "t", "As typed"),
        toggle("files", "o", "Files"),
        h("button.quiet", { onclick: toggleCode }, key("c"), "Student"))),
    (isApart() || students.length > 1) && h("div.spread.note", {},
      isApart() ? "Marked apart from identical answers." : `${students.length} ${blank ? "blank" : "identical"} answers share this mark.`,
      h("button.quiet", { onclick: toggleApart }, key("a"), isApart() ? "Rejoin them" : "Mark this one apart")),
    ruling(state.sheet.question) && h("p.note.warn", {}, ruling(state.sheet.question)),
  ];
}

function score() {
  const { state: status, points, marker, key } = entry();
  const isSaving = state.unsaved.some((change) => nameOf(change.key) === nameOf(key));
  const words = { marked: `by ${marker}`, unmarked: "Not marked", conflict: "In conflict", optional: "Needs no mark" }[status];
  return [
    h("span", {}, h("b", {}, isSaving ? "…" : points === null ? "–" : shown(points)), ` / ${shown(question().points)}`),
    h(`span.pill.${status}`, {}, words),
  ];
}

function describeMark(value) {
  const items = rubric().items.filter((item) => item.id in (value?.ticked ?? {}));
  const parts = [
    { full: "Full marks", zero: "No marks" }[value?.award],
    ...items.map((item) => `${signed(item.points)} ${item.text}`),
    value?.adjustment && `adjusted by ${signed(value.adjustment)}`,
    value?.comment && `“${value.comment}”`,
  ];
  return parts.filter(Boolean).join("; ") || "No mark";
}

/** What another marker has saved while this answer was in view, unless it conflicts or agrees. */
function meanwhile() {
  const last = latest(markKey()).at(-1);
  const isNew = last && !seen(markKey()).some(({ id }) => id === last.id);
  return isNew && !rivals(markKey()).length && !isSame(last.value, mark()) ? last : null;
}

function meanwhileBox({ marker, value }) {
  const adopt = () => {
    unpin();
    changed();
  };
  return h("div.conflict.meanwhile", {},
    h("h3", {}, `${marker} has just marked this.`),
    h("div.side-of-conflict", {}, h("span", {}, describeMark(value)), h("button", { onclick: adopt }, "Edit it")),
    h("p.faint", {}, "If you mark it differently, you will be shown both."));
}

function conflicts() {
  const describeItem = (value) => (value ? `${signed(value.points)} ${value.text}` : "Remove the item");
  const describeStart = (value) => (value?.start === "zero" ? "From zero" : "From full marks");
  const ofItem = ({ id, text, points, conflict, uses }) => {
    const sides = rivals(itemKey(id));
    const choices = sides.length ? sides : [{ value: { text, points } }, { value: null }];
    return conflictBox(`A rubric item in ${count(uses, "mark")}. ${conflict}`, itemKey(id), choices, describeItem);
  };
  return [
    meanwhile() && meanwhileBox(meanwhile()),
    rivals(markKey()).length && conflictBox("This answer was marked twice.", markKey(), rivals(markKey()), describeMark),
    rivals(startKey()).length && conflictBox("Where do items count from?", startKey(), rivals(startKey()), describeStart),
    rubric().items.filter((item) => item.conflict).map(ofItem),
  ];
}

export function drawWritten() {
  const { prompt, model, title } = question();
  draw(byId("prompt"), [title, prompt], () => (prompt ? prose(prompt) : h("p", {}, title)));
  draw(byId("model"), model, () => (model ? prose(model) : h("p.faint", {}, "The course has none.")));
  drawAnswer();
  byId("marking").hidden = byId("authors").hidden = !entry();
  if (!entry()) return;
  pin(markKey());
  draw(byId("authors"), [entry().students, state.showing, labelOf(state.student), isApart(), ruling(state.sheet.question)], authors);
  fill(byId("score"), score());
  const disputed = rubric().items.filter((item) => item.conflict);
  const sides = [markKey(), startKey(), ...disputed.map((item) => itemKey(item.id))].map(rivals);
  draw(byId("conflicts"), [state.sheet.question, sides, disputed, meanwhile()], conflicts);
  drawRubric();
  drawComment();
}
