# Train on so many lemmas. Within a seed, smaller samples are subsets of larger ones.
name: sample
lemmas: 100
