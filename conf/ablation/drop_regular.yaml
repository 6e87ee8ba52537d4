# Control: remove as many random regular verbs as the target has.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: drop_regular
target: 4-2
thin: others
among: ["1", "2"]
amount: as_many
