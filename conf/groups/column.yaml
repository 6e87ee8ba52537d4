# The file's own group column.
name: column
function: morph.data.groups.column
