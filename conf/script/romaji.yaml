name: romaji
function: morph.japanese.scripts.romaji
