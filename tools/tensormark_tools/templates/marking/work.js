// The tab of one student's code and test results, with overrides and the points of [manual].

import { request } from "./api.js";
import { conflictBox } from "./conflicts.js";
import { byId, count, draw, form, h, key } from "./dom.js";
import { rivals } from "./mark.js";
import { pointsField, readPoints, shown } from "./points.js";
import { digitOf, edit } from "./rubric.js";
import { changed, labelOf, nameOf, ruling, state } from "./state.js";
import { save, valueOf } from "./store.js";

export const MANUAL = "[manual]";
let work = null; // The student's files and results, once they have come.
let asked;

let loading;

export const problems = () => work?.problems ?? [];

/** A promise while the work is on its way, so that keys can wait for it. */
export const pendingWork = () => (work ? null : loading);

function load() {
  const wanted = nameOf([state.course.version, state.student]);
  if (wanted === asked) return;
  [asked, work] = [wanted, null];
  loading = request("work", { student: state.student }).then(
    (reply) => {
      if (asked !== wanted) return;
      work = reply;
      changed();
      byId("code").scrollTop = 0;
    },
    (error) => {
      if (asked !== wanted) return;
      asked = null; // So that the next drawing tries again.
      draw(byId("code"), error.message, () => h("p.bad", {}, error.message));
    },
  );
}

const listing = ({ name, text }) =>
  h("details.file", { open: true },
    h("summary", {}, name),
    h("pre", {}, text.replace(/\n$/, "").split("\n").map((line) => h("span", {}, `${line}\n`))));

const testLine = ({ title, passed, points, maximum, message }) =>
  h("div.test", {},
    h("div.spread", {},
      h(`span.${passed ? "good" : "bad"}`, {}, `${passed ? "✓" : "✗"} ${title}`),
      h("span.number", {}, `${shown(points)} / ${shown(maximum)}`)),
    !passed && message && h("pre", {}, message));

function pointsForm(part, given) {
  const together = h("input", { type: "checkbox", checked: true });
  const chosenKeys = () => (together.checked ? work.group : [state.student]).map((id) => part.key.with(1, id));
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
      h("textarea.wide", { name: "text", rows: 2, value: given?.[part.words] ?? "", ariaLabel: part.words,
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
  const failed = part.tests.filter((test) => !test.passed);
  const passed = part.tests.filter((test) => test.passed);
  const byTests = part.points === null ? "–" : shown(part.points);
  const points = given ? [part.points !== null && h("s.faint", {}, byTests), ` ${shown(given.points)}`] : byTests;
  return h("div.problem", {},
    h("div.spread", {},
      h("h3", {}, part.title),
      h("b.number", {}, points, part.maximum !== null && ` / ${shown(part.maximum)}`)),
    conflict(part, given),
    ruling(part.ruledAs) && h("p.note.warn", {}, ruling(part.ruledAs)),
    state.editing === part.id ? pointsForm(part, given) : h("div.spread", {},
      h("span", {}, given?.[part.words]),
      h("button.quiet", { onclick: () => edit(part.id) }, key(part.letter), part.action)),
    failed.map(testLine),
    passed.length && h("details", {}, h("summary.faint", {}, `${count(passed.length, "test")} passed`), passed.map(testLine)));
}

function parts() {
  const { student, course } = state;
  const manual = course.manual && {
    ...course.manual, id: MANUAL, title: "Marked by hand", key: ["manual", student], points: null, tests: [],
    words: "comment", letter: "m", action: "Give points",
  };
  const overridden = problems().map((problem, at) => ({
    ...problem, ruledAs: problem.id, key: ["override", student, problem.id], words: "reason", letter: digitOf(at), action: "Override",
  }));
  return [manual, ...overridden].filter(Boolean);
}

export function drawWork() {
  if (state.student !== null) load();
  if (!work || state.student === null) {
    draw(byId("problems"), null, () => []);
    return draw(byId("code"), null, () => state.student === null && h("p.faint", {}, "Nobody has handed in."));
  }
  draw(byId("code"), [asked, state.showNames], () => [
    h("h2", {}, labelOf(state.student)),
    work.notes.map((note) => h("p.note", {}, note)),
    work.files.map(listing),
  ]);
  const given = parts().map((part) => [valueOf(part.key), rivals(part.key)]);
  draw(byId("problems"), [asked, state.editing ?? given], () => parts().map(card));
}
