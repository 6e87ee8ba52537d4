name: minus_4_1_4_2
remove: [4-1, 4-2]
