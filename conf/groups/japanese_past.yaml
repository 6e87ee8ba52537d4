# Zhang's verb types.
name: japanese_past
function: morph.japanese.verb_types.label
