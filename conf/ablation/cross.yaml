# Control: one of four training sets of the same size, which tell the target's count from its ratio to its look-alikes.
defaults: [slice, _self_] # A slice takes the place of the target group.
name: cross
target: 4-2
fewer: both # Or target, lookalikes, others.
kept: 0.25
