// Files for the rows in view, cut from the report's own TSV and LaTeX, which the page holds compressed.

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

async function download(section, format, rows) {
  const packed = new Blob([bytesOf(section.querySelector("script.downloads").textContent)]);
  const source = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const link = element("a", { download: `${section.id}.${format}` });
  link.href = URL.createObjectURL(new Blob(format === "tex" ? latexOf(source, rows) : cellsOf(source, rows, format)));
  link.click();
}

function latexOf({ latex: [opening, panels, closing] }, rows) {
  return [opening, ...panels.map(([head, lines, foot]) => head + rows.map((row) => lines[row]).join("") + foot), closing];
}

function cellsOf({ tsv, places, kinds }, rows, format) {
  const cells = Array.from(tsv.matchAll(/("[^"]*(?:""[^"]*)*"|[^\t\n]*)[\t\n]/g), (match) => match[1]);
  const line = (number) => cells.slice(number * kinds.length, (number + 1) * kinds.length);
  const lines = [line(0), ...rows.map((row) => line(places[row] + 1))];
  return format === "tsv" ? lines.map((own) => `${own.join("\t")}\n`) : workbookOf(lines, kinds);
}

function workbookCell(cell, kind) {
  if (cell === "") return "<c/>";
  if (kind === "truth") return `<c t="b"><v>${Number(cell === "true")}</v></c>`;
  if (kind !== "text" && Number.isFinite(Number(cell))) return `<c><v>${cell}</v></c>`;
  const text = (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell)
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\0-\x08\x0b-\x1f]|_(?=x[\da-f]{4}_)/gi, (character) => `_x${character.charCodeAt(0).toString(16).padStart(4, "0")}_`);
  return `<c t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`;
}

// The fewest parts that make an .xlsx file. The addresses are XML's names for its vocabularies; nothing is fetched.
function workbookOf(lines, kinds) {
  const schemas = "http://schemas.openxmlformats.org";
  const [main, links] = [`${schemas}/spreadsheetml/2006/main`, `${schemas}/officeDocument/2006/relationships`];
  const link = (type, target) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="a" Type="${links}/${type}" Target="${target}"/></Relationships>`;
  const part = (name, type) =>
    `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const rows = lines.map((line, row) => `<row>${line.map((cell, place) => workbookCell(cell, row ? kinds[place] : "text")).join("")}</row>`);
  return zip({
    "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${part("workbook", "sheet.main")}${part("sheet", "worksheet")}</Types>`,
    "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": link("worksheet", "sheet.xml"),
    "xl/workbook.xml": `<workbook xmlns="${main}" xmlns:r="${links}"><sheets><sheet name="rows" sheetId="1" r:id="a"/></sheets></workbook>`,
    "xl/sheet.xml": `<worksheet xmlns="${main}"><sheetData>${rows.join("")}</sheetData></worksheet>`,
  });
}

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

// An archive with no compression. Its headers are written as little-endian 16-bit words.
function zip(files) {
  const long = (number) => [number & 0xffff, number >>> 16];
  const [entries, directory] = [[], []];
  const size = (parts) => parts.reduce((sum, part) => sum + part.byteLength, 0);
  for (const file of Object.entries(files)) {
    const [name, content] = file.map((text) => new TextEncoder().encode(text));
    const crc = ~content.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 0xff] ^ (sum >>> 8), ~0);
    // The version needed, flags, method, time, date, checksum, both sizes, and the lengths of the name and extra field.
    const header = [20, 0, 0, 0, 33, ...long(crc), ...long(content.length), ...long(content.length), name.length, 0];
    directory.push(Uint16Array.of(...long(0x02014b50), 20, ...header, 0, 0, 0, 0, 0, ...long(size(entries))), name);
    entries.push(Uint16Array.of(...long(0x04034b50), ...header), name, content);
  }
  const count = Object.keys(files).length;
  const end = Uint16Array.of(...long(0x06054b50), 0, 0, count, count, ...long(size(directory)), ...long(size(entries)), 0);
  return [...entries, ...directory, end];
}
