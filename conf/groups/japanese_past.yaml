# Zhang's verb types.
name: japanese_past
function: morph.languages.japanese.verb_types.label
