const table = document.querySelector("#models"), rows = [...table.tBodies[0].rows];
const [search, status, order] = ["#search", "#status", "#order"].map((id) => document.querySelector(id));
const heads = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    const chosen = [row.dataset.state, row.dataset.attention, ""].includes(status.value);
    row.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  document.querySelector("#shown").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

// Empty cells go last, either way.
function sort(column, sign) {
  const key = (row) => row.cells[column].dataset.key;
  heads.forEach((head, at) => (head.ariaSort = at !== column ? null : sign > 0 ? "ascending" : "descending"));
  table.tBodies[0].append(...rows.toSorted((a, b) => !key(a) - !key(b) || sign * collator.compare(key(a), key(b))));
}

heads.forEach((head, at) => head.addEventListener("click", () => sort(at, head.ariaSort === "ascending" ? -1 : 1)));
order.addEventListener("change", () => sort(order.selectedIndex, order.value === "most" ? -1 : 1));
for (const control of [search, status]) control.addEventListener("input", filter);
filter();
