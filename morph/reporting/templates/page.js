// The address holds the view, the filters and the orders, so that Back restores them and a link shares them.

const chooser = document.getElementById("view");
const viewNames = chooser ? Array.from(chooser.options, (option) => option.value).slice(1) : [];
const root = document.documentElement;
const tables = Array.from(document.querySelectorAll("details.table"), (section) => new Table(section));
const drawn = () => tables.filter((table) => table.rows && table.section.open && !table.section.hidden);

function address() {
  return new URLSearchParams(location.hash.slice(1));
}

function currentView() {
  const name = address().get("view");
  return viewNames.includes(name) ? name : "";
}

function remember(key, value) {
  const settings = address();
  if (value) settings.set(key, value);
  else settings.delete(key);
  // Each letter of a search is not a step to go back to.
  history[key.endsWith(".search") ? "replaceState" : "pushState"](null, "", `#${settings}`);
}

let shownView = currentView();

function show() {
  const view = currentView();
  if (chooser) chooser.value = view;
  for (const part of document.querySelectorAll("[data-views]")) part.hidden = !JSON.parse(part.dataset.views).includes(view);
  const settings = [...address().keys()];
  for (const table of tables) {
    table.section.open ||= settings.some((key) => key.startsWith(`${table.section.id}.`));
    table.update();
  }
  if (view !== shownView) scrollTo(0, 0);
  shownView = view;
}

for (const table of tables) {
  let wasOpen = table.section.open;
  table.section.ontoggle = () => {
    if (table.section.open && !wasOpen) table.update();
    wasOpen = table.section.open;
  };
}
// These scroll, and leave the address to the filters.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    const target = document.querySelector(link.hash);
    target.open = true;
    target.scrollIntoView();
  };
}
for (const figure of document.querySelectorAll("figure")) {
  const image = figure.querySelector("img");
  const file = URL.createObjectURL(new Blob([bytesOf(image.src.split(",")[1])], { type: "image/png" }));
  figure.querySelector("a.png").href = figure.querySelector("a.open").href = file;
}
chooser?.addEventListener("change", () => (location.hash = new URLSearchParams({ view: chooser.value })));
document.getElementById("open-all").onclick = () => tables.forEach((table) => (table.section.open = true));
document.getElementById("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
};

// Tables are fitted to the paper's width before the browser lays the paper out.
function preparePrint(isPrinting) {
  if (root.classList.contains("printing") === isPrinting) return;
  root.classList.toggle("printing", isPrinting);
  for (const more of document.querySelectorAll("details.more")) more.open = isPrinting;
  for (const table of drawn()) table.draw(isPrinting);
}

let width = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== width && !root.classList.contains("printing")) drawn().forEach((table) => table.draw());
  width = innerWidth;
});
addEventListener("beforeprint", () => preparePrint(true));
addEventListener("afterprint", () => preparePrint(false));
matchMedia("print").addEventListener("change", (media) => preparePrint(media.matches));
addEventListener("hashchange", show);
show();
// A shared link opens at the table that it filters.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  document.getElementById([...address().keys()].find((key) => key.includes("."))?.split(".")[0])?.scrollIntoView();
}
