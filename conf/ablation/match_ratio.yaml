# Control: thin the target to the reference's ratio against its look-alikes.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: match_ratio
target: 4-1
thin: target
amount: ratio
reference: 4-2
