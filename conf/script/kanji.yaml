# Needs a spelling column, which the embedded corpus has.
name: kanji
function: morph.languages.japanese.scripts.kanji
