# Control: thin the target's look-alikes until it has the reference's ratio against them.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: thin_lookalikes
target: 4-2
thin: lookalikes
amount: ratio
reference: 4-1
