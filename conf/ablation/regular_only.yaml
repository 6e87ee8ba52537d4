name: regular_only
keep: ["1", "2"]
