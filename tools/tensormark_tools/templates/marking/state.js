// What the page knows, and the views of it that several panes need.

export const state = {
  course: null, // Questions and students. A regrade replaces it.
  sheet: null, // One tab's entries, rubric and progress, as the server last gave them.
  student: null, // The id of the student in view.
  unsaved: [], // Changes that the server has not acknowledged, oldest first.
  failure: "", // Why the last request failed.
  refusals: [], // Why the server turned changes down.
  showNames: false,
  filter: "",
  share: [0, 1], // This marker's part, and the number of parts.
  editing: null, // The id of the rubric item or problem whose form is open.
};

export const CODE = ""; // The tab of code and tests stands where a question's id would.

let listener = () => {};
export const onChange = (callback) => (listener = callback);
export const changed = () => listener();

export const nameOf = (key) => JSON.stringify(key);
export const question = () => state.course.questions.find((q) => q.id === state.sheet.question);

/** An entry is a distinct answer with all who gave it or, in the code tab, a student. */
export const entry = () => state.sheet.entries.find((one) => one.students.includes(state.student));

/** What adjustments.csv says about this student's points for a problem or question. */
export const ruling = (id) => state.course.students[state.student].ruled[id];

export function labelOf(id) {
  const student = state.course.students[id];
  return state.showNames ? student.name : `Student ${student.number}`;
}
