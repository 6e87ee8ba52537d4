# Control: remove as many random regular verbs as the target has.
name: drop_regular
target: 4-2
thin: others
among: ["1", "2"]
amount: as_many
