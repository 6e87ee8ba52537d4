name: minus_4_3
remove: [4-3]
