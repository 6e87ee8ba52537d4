# The change from lemma to form.
name: pattern
function: morph.data.groups.pattern
