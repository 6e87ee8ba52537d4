# Control: remove as many unrelated words as thin_lookalikes removes look-alikes.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: match_size
target: 4-2
thin: others
amount: ratio
reference: 4-1
