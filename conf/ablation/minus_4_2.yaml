name: minus_4_2
remove: [4-2]
