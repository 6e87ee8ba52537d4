# Any program. Each command is a list of arguments, with placeholders; see docs/more-learners.md.
name: command
_target_: morph.learners.command.CommandLearner
fit: null # {train} {dev}, and {folder} {seed} {replicate} {device}
predict: null # {input} {output} and the same four. With no {output}, standard output is read.
columns: [lemma, form, tags] # Of the files that the program is given.
