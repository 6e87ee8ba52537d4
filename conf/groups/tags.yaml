# The tag bundle.
name: tags
function: morph.data.groups.tags
