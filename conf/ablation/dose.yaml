# Control: keep a fraction of the target. Within a seed, smaller doses are subsets of larger ones.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: dose
target: 4-2
thin: target
amount: fraction
fraction: 0.5
