# Control: thin the target to the reference's count.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: match_count
target: 4-1
thin: target
amount: count
reference: 4-2
