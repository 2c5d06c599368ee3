// What the page knows, and the views of it that several panes need.

export const state = {
  course: null, // Questions and students. A regrade replaces it.
  sheet: null, // One tab's entries, rubric and progress, as the server last gave them.
  view: "todo", // Or "class", or "mark" for the tab that `sheet` holds.
  student: null, // The id of the student in view.
  unsaved: [], // Changes that the server has not acknowledged, oldest first.
  failure: "", // Why the last request failed.
  refusals: [], // Why the server turned changes down.
  showNames: false,
  named: null, // A student whose name shows anyway, since staff asked for them by it.
  showing: "answer", // Or "typed" or "files", in place of the rendered answer.
  filter: "",
  share: [0, 1], // This marker's part, and the number of parts.
  editing: null, // The id of the rubric item, problem or line whose form is open.
};

export const CODE = ""; // The tab of students stands where a question's id would.

export const EMPTY_MARK = { ticked: {}, award: null, adjustment: null, comment: "" };

/** Whether two values of one key agree. A mark's copies of its items do not count. */
export function isSame(one, other) {
  const meaning = (value) =>
    value && Object.entries(value).map(([name, part]) => [name, name === "ticked" ? Object.keys(part).sort() : part]).sort();
  return JSON.stringify(meaning(one)) === JSON.stringify(meaning(other));
}

let listener = () => {};
export const onChange = (callback) => (listener = callback);
export const changed = () => listener();

export const nameOf = (key) => JSON.stringify(key);
export const place = () => ({
  view: state.view, question: state.sheet.question, student: state.student, filter: state.filter, named: state.named,
});
export const question = () => state.course.questions.find((q) => q.id === state.sheet.question);

/** An entry is a distinct answer with all who gave it or, in the code tab, a student. */
export const entry = () => state.sheet.entries.find((one) => one.students.includes(state.student));

/** What adjustments.csv says about this student's points for a problem or question. */
export const ruling = (id) => state.course.students[state.student].ruled[id];

export function labelOf(id) {
  const student = state.course.students[id];
  return state.showNames || id === state.named ? student.name : `Student ${student.number}`;
}
