name: minus_4_1
remove: [4-1]
