# Control: remove as many of the target's look-alikes as the target has.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: drop_lookalikes
target: 4-2
thin: lookalikes
amount: as_many
