// Words on the page: their direction, their differences, and how a search matches them.

const ISOLATES = /[\u2067\u2069]/g; // The data have these around each right-to-left phrase.
const graphemes = new Intl.Segmenter("en", { granularity: "grapheme" });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function plain(text) {
  return text.replace(ISOLATES, "");
}

function words(text) {
  return text.split(ISOLATES).map((piece, index) => (index % 2 ? element("bdi", { dir: "rtl" }, piece) : piece));
}

const UNACCENTED = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", ς: "σ", æ: "ae", œ: "oe", ٱ: "ا", ـ: "" };
// Accents, and Hebrew and Arabic points. The vowel signs of Indic scripts and the voicing of kana are letters to their readers.
const IGNORED = /[\u0300-\u036f\u1dc0-\u1dff\p{Cf}]|(?=\p{Mn})[\u0590-\u08ff]/gu;

function folded(text) {
  const bare = text.replace(/[ʼʻ’‘`´′ʹ]/g, "'").normalize("NFKD").toLowerCase().replace(IGNORED, "");
  return bare.replace(/[łøđħıßςæœٱـ]/g, (letter) => UNACCENTED[letter]).normalize("NFC");
}

// Both words, with what differs marked. A letter and its vowel marks are one unit, since a mark alone has no width.
function marked(first, second) {
  const [a, b] = [first, second].map((word) => Array.from(graphemes.segment(plain(word)), (unit) => unit.segment));
  // shared[i][j] is the length of the longest common subsequence of a from i and b from j.
  const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      shared[i][j] = a[i] === b[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const [left, right] = [element("bdi"), element("bdi")];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      left.append(a[i++]);
      right.append(b[j++]);
      continue;
    }
    const [startA, startB] = [i, j];
    while (a[i] !== b[j]) {
      if (j === b.length || (i < a.length && shared[i + 1][j] >= shared[i][j + 1])) i++;
      else j++;
    }
    left.append(element("mark", {}, a.slice(startA, i).join("")));
    right.append(element("mark", {}, b.slice(startB, j).join("")));
  }
  left.normalize();
  right.normalize();
  return [left, right];
}
