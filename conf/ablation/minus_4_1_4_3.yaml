name: minus_4_1_4_3
remove: [4-1, 4-3]
