
// The report's table of students. Its search, filter and order are kept in the browser's history.

const table = document.getElementById("students");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const [search, filter, shown] = ["search", "filter", "shown"].map((id) => document.getElementById(id));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const lettersOf = new Map(rows.map((row) => {
  const texts = [...row.querySelectorAll(".person, .remarks")].map((cell) => cell.textContent);
  return [row, wordsOf([...texts, row.dataset.email].join(" ")).join("")];
}));
const view = { text: "", failed: null, order: null, ...history.state };

function narrow() {
  const words = wordsOf(view.text);
  const hasFailed = (row) => row.dataset.failed.split(" ").some((test) => view.failed.tests.includes(test));
  for (const row of rows) row.hidden = !holdsAll(lettersOf.get(row), words) || (view.failed && !hasFailed(row));
  const count = rows.filter((row) => !row.hidden).length;
  shown.textContent = view.text || view.failed ? `${count} of ${rows.length}` : "";
  if (!filter) return;
  filter.hidden = !view.failed;
  filter.textContent = view.failed ? `who failed “${view.failed.title}” ✕` : "";
}

function sort() {
  const { column, sign } = view.order;
  const compare = headings[column].classList.contains("number") ? (a, b) => a - b : collator.compare;
  rows.sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[column].textContent.trim());
    return a && b ? sign * compare(a, b) : !a - !b; // Blanks go last, either way.
  });
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  table.tBodies[0].append(...rows);
}

function change(fields) {
  history.replaceState(Object.assign(view, fields), "");
  if (fields.order) sort();
  else narrow();
}

search.addEventListener("input", () => change({ text: search.value }));
filter?.addEventListener("click", () => change({ failed: null }));
for (const link of document.querySelectorAll("[data-tests]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    search.value = "";
    change({ text: "", failed: { title: link.dataset.title, tests: link.dataset.tests.trim().split(" ") } });
    document.getElementById("roll").scrollIntoView();
  });
}
headings.forEach((heading, column) => {
  heading.querySelector("button")?.addEventListener("click", () => {
    change({ order: { column, sign: heading.getAttribute("aria-sort") === "ascending" ? -1 : 1 } });
  });
});

search.value = view.text;
narrow();
if (view.order) sort();
