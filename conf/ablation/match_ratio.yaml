# Control: thin the target to the reference's ratio against its look-alikes.
name: match_ratio
target: 4-1
thin: target
amount: ratio
reference: 4-2
