# Control: remove as many of the target's look-alikes as the target has.
name: drop_lookalikes
target: 4-2
thin: lookalikes
amount: as_many
