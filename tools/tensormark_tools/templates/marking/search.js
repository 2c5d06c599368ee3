// Finding a student by name, id or email, from any view.

import { byId, fill, h } from "./dom.js";
import { showStudent } from "./moving.js";
import { holdsAll, wordsOf } from "./names.js";
import { state } from "./state.js";

const OFFERED = 8;
const box = byId("search");
let index = { course: null, people: [] };
let found = [];
let chosen = 0;

function people() {
  if (index.course !== state.course) {
    const indexed = ([id, { name, email }]) => {
      const words = wordsOf(`${name} ${email}`);
      return { id, name, words, letters: words.join("") };
    };
    index = { course: state.course, people: Object.entries(state.course.students).map(indexed) };
  }
  return index.people;
}

function search() {
  const words = wordsOf(box.value);
  // "Ann" finds Ann before Anna, and Anna before Joanne.
  const fit = (person) =>
    words.filter((word) => person.words.includes(word)).length +
    words.filter((word) => person.words.some((own) => own.startsWith(word))).length;
  const fitting = words.length ? people().filter((person) => holdsAll(person.letters, words)) : [];
  found = fitting.map((person) => ({ ...person, fit: fit(person) })).sort((one, other) => other.fit - one.fit);
  chosen = 0;
  drawFound();
}

function choose({ id }) {
  box.blur();
  showStudent(id);
}

function drawFound() {
  const offer = (person, at) =>
    h("button.offer", {
      ariaPressed: String(at === chosen),
      tabIndex: -1,
      onmousedown: (event) => event.preventDefault(), // Or the list would go before the click.
      onclick: () => choose(person),
    }, person.name);
  byId("found").hidden = !box.value.trim();
  fill(byId("found"),
    found.slice(0, OFFERED).map(offer),
    found.length > OFFERED && h("p.faint", {}, `And ${found.length - OFFERED} more.`),
    !found.length && h("p.faint", {}, "Nobody has that name."));
}

export const focusSearch = () => box.focus();

box.addEventListener("input", search);
box.addEventListener("blur", () => {
  box.value = "";
  search();
});
box.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by) {
    chosen = Math.max(Math.min(chosen + by, Math.min(found.length, OFFERED) - 1), 0);
    drawFound();
  } else if (event.key === "Enter" && found.length) choose(found[chosen]);
  else return;
  event.preventDefault();
});
