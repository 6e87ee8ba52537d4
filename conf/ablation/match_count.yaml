# Control: thin the target to the reference's count.
name: match_count
target: 4-1
thin: target
amount: count
reference: 4-2
