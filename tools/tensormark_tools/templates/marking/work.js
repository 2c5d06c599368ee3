// One student's view: their grade, answers, code and files, with overrides and [manual]'s points.

import { request } from "./api.js";
import { drawCode } from "./code.js";
import { conflictBox } from "./conflicts.js";
import { byId, draw, form, h, key } from "./dom.js";
import { fileList, openFirstFile } from "./files.js";
import { rivals } from "./mark.js";
import { pointsField, readPoints, shown } from "./points.js";
import { digitOf, edit } from "./rubric.js";
import { changed, labelOf, nameOf, state } from "./state.js";
import { valueOf } from "./store.js";
import { save } from "./undo.js";
import { drawHtml } from "./unfinished.js";

export const MANUAL = "[manual]";
const NO_WORK = { summary: "", answers: "", notes: [], files: [], problems: [] };
let work = null; // What the server says of the student in view, once it has come.
let failure = "";
let asked;
let loading;

export const problemAt = (place) => work?.owner && work.problems.find((problem) => problem.place === place);

/** A promise while the work is on its way, so that keys can wait for it. */
export const pendingWork = () => (work ? null : loading);

/** The same student stays in view while their total is fetched again. */
function load() {
  const { student } = state;
  const wanted = nameOf([state.sheet.version, student]);
  if (wanted === asked) return;
  asked = wanted;
  if (work?.student !== student) work = null;
  loading = request("work", { student }).then(
    (reply) => {
      if (asked !== wanted) return;
      [work, failure] = [{ ...NO_WORK, ...reply, student }, ""];
      changed();
    },
    (error) => {
      if (asked !== wanted) return;
      [asked, failure] = [null, error.message]; // So that the next drawing tries again.
    },
  );
}

export function showFiles() {
  openFirstFile(byId("files"));
  byId("files").scrollIntoView();
}

function pointsForm(part, given) {
  const together = h("input", { type: "checkbox", checked: true });
  const chosenKeys = () => (together.checked ? work.group : [work.owner]).map((id) => part.key.with(1, id));
  const submit = (fields) => {
    const points = readPoints(fields.points, 0, part.maximum ?? 1000);
    if (points === null || (part.words === "reason" && !fields.text.value.trim())) return;
    const keys = chosenKeys();
    edit(null);
    save(...keys.map((key) => [key, { points, [part.words]: fields.text.value, code: work.hash }]));
  };
  const remove = () => {
    const keys = chosenKeys();
    edit(null);
    save(...keys.map((key) => [key, null]));
  };
  return form(submit, () => edit(null),
    h("div.row", {},
      pointsField(given ? shown(given.points) : "", part.maximum === null ? "" : `0–${shown(part.maximum)}`),
      h("textarea.wide", { name: "text", rows: 2, defaultValue: given?.[part.words] ?? "", ariaLabel: part.words,
        placeholder: `A ${part.words}, which the student will read`, required: part.words === "reason", maxLength: 2000 })),
    h("div.row", {},
      h("button.primary", { title: "Ctrl+Enter" }, "Save"),
      h("button", { type: "button", onclick: () => edit(null) }, "Cancel"),
      given && h("button.bad", { type: "button", onclick: remove }, "Remove"),
      work.group.length > 1 && h("label", {}, together, ` For all ${work.group.length} in the group`)));
}

function conflict(part, given) {
  const describe = (value) => (value ? `${shown(value.points)} points. ${value[part.words]}` : "No points by hand");
  if (rivals(part.key).length) return conflictBox("This was set twice.", part.key, rivals(part.key), describe);
  if (given && part.maximum !== null && Number(given.points) > Number(shown(part.maximum))) {
    const sides = [{ value: { ...given, points: shown(part.maximum) } }, { value: null }];
    return conflictBox(`${shown(given.points)} is above the points to be had now.`, part.key, sides, describe);
  }
  if (!given?.code || given.code === work.hash) return null;
  const sides = [{ value: { ...given, code: work.hash } }, { value: null }];
  return conflictBox("The work has changed since this was set.", part.key, sides, describe);
}

function card(part) {
  const given = valueOf(part.key);
  const ruling = state.course.students[state.student].ruled[part.ruledAs];
  const byTests = part.points === null ? "–" : shown(part.points);
  const points = given ? [part.points !== null && h("s.faint", {}, byTests), ` ${shown(given.points)}`] : byTests;
  return h("div.problem", {},
    h("div.spread", {},
      h("h3", {}, part.title),
      h("span.row", {},
        work.owner && h("button.quiet", { onclick: () => edit(part.id) }, key(part.letter), part.action),
        h("b.number", {}, points, part.maximum !== null && ` / ${shown(part.maximum)}`))),
    conflict(part, given),
    ruling && h("p.note.warn", {}, ruling),
    state.editing === part.id ? pointsForm(part, given) : given && h("p.typed", {}, given[part.words]),
    Object.assign(h("div"), { innerHTML: part.tests }));
}

function parts() {
  const { manual } = state.course;
  const byHand = manual && work.owner && {
    ...manual, id: MANUAL, title: "Marked by hand", key: ["manual", work.owner], points: null, tests: "",
    words: "comment", letter: "m", action: "Give points",
  };
  const problems = work.problems.map((problem) => ({
    ...problem, ruledAs: problem.id, key: ["override", work.owner, problem.id],
    words: "reason", letter: digitOf(problem.place), action: "Override",
  }));
  return [byHand, ...problems].filter(Boolean);
}

export function drawWork() {
  if (state.student !== null) load();
  const known = work ?? NO_WORK;
  const name = state.student === null ? "Nobody has handed in." : labelOf(state.student);
  draw(byId("who"), [name, known.notes, failure], () => [
    h("h2", {}, name),
    failure && h("p.bad", {}, failure),
    known.notes.map((note) => h("p.note", {}, note)),
  ]);
  drawHtml(byId("summary"), known.summary);
  drawHtml(byId("answers"), known.answers);
  drawCode(byId("code"), known);
  draw(byId("files"), [known.author, state.course.version], () => known.author && [h("h3", {}, "Files handed in"), fileList(known.author)]);
  const cards = work ? parts() : [];
  const isEditing = cards.some((part) => part.id === state.editing);
  // An open form is left alone, so that what was typed stays.
  const data = isEditing ? state.editing : [state.course.version, cards, cards.map((part) => [valueOf(part.key), rivals(part.key)])];
  draw(byId("problems"), [known.student, data], () => cards.map(card));
}
