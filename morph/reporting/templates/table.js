// One table: its filters, order and rows. A column has `texts`, and for each row a code that picks one of them.

const [ROWS_AT_FIRST, ROWS_AT_A_TIME, ROWS_PRINTED, ROWS_UNFILTERED] = [50, 500, 2000, 12];
const FILTERS = ["language", "model", "system", "condition", "group", "taxonomy", "error_class", "ablated"];
const ANSWERS = ["prediction", "first_prediction", "second_prediction"];
const BARS = ["accuracy", "error_rate"];
const collator = new Intl.Collator("en", { numeric: true });
const number = (count) => count.toLocaleString("en");

class Table {
  constructor(section) {
    this.section = section;
    this.find = (selector) => section.querySelector(selector);
    this.columns = JSON.parse(this.find("script.columns").textContent);
    this.named = Object.fromEntries(this.columns.map((column) => [column.name, column]));
    this.limit = ROWS_AT_FIRST;
    const form = this.find("form");
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => this.set(target.name, target.value);
    this.find("button.columns").onclick = () => this.set("columns", this.get("columns") ? "" : "all");
    this.find("button.more").onclick = () => {
      this.limit += ROWS_AT_A_TIME;
      this.draw();
    };
    for (const button of section.querySelectorAll("[data-format]")) {
      button.onclick = () => download(section, button.dataset.format, this.rows);
    }
  }

  get(setting) {
    return address().get(`${this.section.id}.${setting}`) ?? "";
  }

  set(setting, value) {
    remember(`${this.section.id}.${setting}`, value);
    this.limit = ROWS_AT_FIRST;
    this.update();
  }

  text(name, row) {
    const column = this.named[name];
    return column ? column.texts[column.codes[row]] : "";
  }

  distinct(name, rows) {
    return [...new Set(rows.map((row) => this.text(name, row)))];
  }

  update() {
    const all = this.columns[0].codes.map((_, row) => row);
    const view = currentView();
    this.inView = view ? all.filter((row) => this.text("language", row) === view) : all;
    this.section.hidden = !this.inView.length;
    if (this.section.hidden || !this.section.open) return;
    this.rows = this.sorted(this.searched(this.filtered(this.inView)));
    this.draw();
  }

  // Each filter offers the values that the filters before it leave.
  filtered(rows) {
    const form = this.find("form");
    for (const column of FILTERS.map((name) => this.named[name]).filter(Boolean)) {
      const chosen = this.get(column.name);
      const values = this.distinct(column.name, rows).map(plain);
      if (!form.elements[column.name]) {
        form.elements.search.before(element("label", {}, `${column.header} `, element("select", { name: column.name })));
      }
      const select = form.elements[column.name];
      const options = [...new Set([...values, chosen])].filter(Boolean).sort(collator.compare);
      select.replaceChildren(new Option("all", ""), ...options.map((value) => new Option(value, value)));
      select.value = chosen;
      // Languages share no groups, so a list of groups waits until one language is left.
      const waits = column.name === "group" && this.distinct("language", rows).length > 1;
      const repeats = column.name === "model" && values.length === this.distinct("condition", rows).length;
      select.parentNode.hidden = !chosen && (values.length < 2 || waits || repeats);
      const code = column.texts.findIndex((text) => plain(text) === chosen);
      if (chosen) rows = rows.filter((row) => column.codes[row] === code);
    }
    form.elements.search.value = this.get("search");
    form.hidden = this.section.id !== "errors" && this.inView.length <= ROWS_UNFILTERED && rows.length === this.inView.length && !this.get("search");
    return rows;
  }

  searched(rows) {
    const query = folded(this.get("search").trim());
    if (!query) return rows;
    // In a list of words a search is for words: not for their neighbours, nor for a name that every row has.
    const names = this.named.lemma ? ["lemma", "tags", "gold", ...ANSWERS] : Object.keys(this.named);
    const columns = names.map((name) => this.named[name]).filter((column) => column && !column.isNumeric);
    const hits = columns.map((column) => (column.folded ??= column.texts.map(folded)).map((text) => text.includes(query)));
    return rows.filter((row) => columns.some((column, place) => hits[place][column.codes[row]]));
  }

  sorted(rows) {
    const order = this.get("sort");
    const [column, sign] = [this.named[order.replace(/^-/, "")], order.startsWith("-") ? -1 : 1];
    if (!column) return rows;
    const keys = column.texts.map((text) => (column.isNumeric ? parseFloat(text.replace("<", "").replace("inf", "Infinity")) : text));
    const compare = column.isNumeric ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) : (a, b) => sign * collator.compare(a, b);
    const isMean = (row) => "language" in this.named && this.text("language", row) === "mean";
    return rows.slice().sort((a, b) => isMean(a) - isMean(b) || compare(keys[column.codes[a]], keys[column.codes[b]]));
  }

  // With as many columns as fit. If even the key columns do not, each row becomes a card.
  draw(isPrinting = false) {
    const rows = this.rows.slice(0, isPrinting ? ROWS_PRINTED : this.limit);
    const isIdle = (column) => column.name === "language" || this.inView.every((row) => ["", "n/a"].includes(this.text(column.name, row)));
    const columns = currentView() ? this.columns.filter((column) => !isIdle(column)) : this.columns;
    const [key, rest, commands] = ["key", "rest", "command"].map((role) => columns.filter((column) => column.role === role));
    const [box, table, button] = [".scroll", "table", "button.columns"].map(this.find);
    const overflows = () => box.scrollWidth > box.clientWidth + 1;
    const wantsAll = this.get("columns") && !isPrinting;
    table.className = "";
    const all = [...key, ...rest];
    this.fill(rows, all, commands);
    const fitting = [...table.tHead.rows[0].cells].filter((cell) => cell.offsetLeft + cell.offsetWidth <= box.clientWidth + 1);
    const kept = Math.max(key.length, fitting.length);
    button.hidden = kept === all.length;
    button.textContent = wantsAll ? "Fewer columns" : `All ${all.length} columns`;
    if (!button.hidden && !wantsAll) this.fill(rows, all.slice(0, kept), isPrinting ? [...all.slice(kept), ...commands] : commands);
    if (overflows() && !wantsAll) table.className = "cards";
    this.find("button.more").hidden = rows.length === this.rows.length;
    this.find("output").textContent = this.count(rows.length, isPrinting);
  }

  count(shown, isPrinting) {
    const [total, noun] = [this.rows.length, this.section.id === "errors" ? "errors" : "rows"];
    let text = `${number(total)}${total < this.inView.length ? ` of ${number(this.inView.length)}` : ""} ${this.inView.length > 1 ? noun : noun.slice(0, -1)}`;
    const removed = noun === "errors" ? this.rows.filter((row) => this.text("ablated", row) === "yes").length : 0;
    if (removed) text += `: ${number(total - removed)} that accuracy counts, and ${number(removed)} on removed words, which it leaves out`;
    const filters = [...FILTERS, "search"].filter((name) => this.get(name));
    if (isPrinting && filters.length) text += ` (${filters.map((name) => `${this.named[name]?.header ?? name}: ${this.get(name)}`).join("; ")})`;
    return shown < total ? `${text}. The first ${number(shown)} are shown.` : text;
  }

  // `below` are the columns that go in a line of their own under each row.
  fill(rows, columns, below) {
    const focused = this.find("thead :focus")?.name;
    this.find("thead").replaceChildren(element("tr", {}, ...columns.map((column) => this.heading(column))));
    if (focused) this.find(`thead [name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    const lines = rows.flatMap((row) => {
      const line = element("tr", {}, ...columns.map((column) => this.cell(column, row)));
      const extras = below.filter((column) => this.text(column.name, row)).map((column) => this.extra(column, row));
      return extras.length ? [line, element("tr", { className: "below" }, element("td", { colSpan: columns.length }, ...extras))] : [line];
    });
    this.find("tbody").replaceChildren(...lines);
  }

  heading(column) {
    const order = this.get("sort");
    const [first, second] = column.isNumeric ? [`-${column.name}`, column.name] : [column.name, `-${column.name}`];
    const onclick = () => this.set("sort", order === first ? second : order === second ? "" : first);
    const button = element("button", { type: "button", name: column.name, title: "Sort", onclick }, column.header);
    const ariaSort = order === column.name ? "ascending" : order === `-${column.name}` ? "descending" : null;
    // A printed table repeats its header on each page, but not the buttons in it.
    const content = root.classList.contains("printing") ? column.header : button;
    return element("th", { className: column.isNumeric ? "number" : "", scope: "col", ariaSort }, content);
  }

  cell(column, row) {
    const text = this.text(column.name, row);
    const cell = element("td", { className: column.isNumeric ? "number" : text.length > 24 ? "long" : "" });
    cell.dataset.header = column.header;
    const answer = ANSWERS.find((name) => this.named[name]);
    if (column.isNumeric) {
      const [value, interval] = text.split(/ (?=\[)/);
      cell.append(element("span", {}, value), ...(interval ? [" ", element("small", {}, interval)] : []));
      if (BARS.includes(column.name) && parseFloat(value) >= 0) cell.style.setProperty("--bar", `${value}%`);
    } else if (ANSWERS.includes(column.name) && this.named.gold) {
      cell.append(marked(this.text("gold", row), text)[1]);
    } else if (column.name === "gold" && answer) {
      cell.append(marked(text, this.text(answer, row))[0]);
    } else if (column.name === "language" && viewNames.includes(text)) {
      cell.append(element("a", { href: `#${new URLSearchParams({ view: text })}` }, text));
    } else {
      cell.append(...words(text));
    }
    return cell;
  }

  extra(column, row) {
    const text = this.text(column.name, row);
    const label = element("small", {}, `${column.header}: `);
    return column.role === "command" ? element("div", {}, label, element("code", {}, text)) : element("span", {}, label, ...words(text), " ");
  }
}
