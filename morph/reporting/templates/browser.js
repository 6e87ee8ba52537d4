"use strict";
const PAGE = 200;
const errors = JSON.parse(document.getElementById("error-data").textContent);
const filters = ["model", "condition", "group", "class"].map((name) => document.getElementById(`${name}-filter`));
const [form, search, body, more, count] = ["filters", "search", "errors", "more", "count"].map((id) => document.getElementById(id));
let matching = [];

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// Stretches alternate between shared and different.
function marked(stretches) {
  return stretches.map((text, index) => (index % 2 ? element("mark", text) : text));
}

function showMore() {
  for (const error of matching.slice(body.rows.length, body.rows.length + PAGE)) {
    const [model, condition, group, errorClass, seed, lemma, tags, gold, prediction, ending, neighbours, ablated] = error;
    const row = body.insertRow();
    const cells = [
      [model], [condition], [seed], [group, element("small", ablated ? " ablated" : "")], [errorClass],
      [lemma, element("small", tags && ` ${tags}`)], marked(gold), marked(prediction),
      [element("b", ending && `-${ending} `), neighbours],
    ];
    for (const content of cells) row.insertCell().append(...content);
    row.lastChild.className = "long";
  }
  more.hidden = body.rows.length === matching.length;
}

function filter() {
  matching = errors.filter(
    (error) => filters.every((select, index) => !select.value || select.value === error[index]) && error[5].includes(search.value.trim()),
  );
  count.textContent = `${matching.length} of ${errors.length} errors`;
  body.replaceChildren();
  showMore();
}

filters.forEach((select, index) => {
  select.add(new Option("all", ""));
  for (const value of [...new Set(errors.map((error) => error[index]))].sort()) select.add(new Option(value, value));
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
filter();
