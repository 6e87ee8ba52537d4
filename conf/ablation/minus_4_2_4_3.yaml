name: minus_4_2_4_3
remove: [4-2, 4-3]
