name: romaji
function: morph.languages.japanese.scripts.romaji
