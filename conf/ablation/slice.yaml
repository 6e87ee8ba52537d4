# Remove the words that meet every condition that is set. The report prints these for each slice that it finds.
name: slice
ending: null
beginning: null
contains: null # a anywhere in the lemma, or -a- inside it.
change: null
tags: null # A whole bundle.
feature: null # One of its features, or a list.
column: null # gender=f, frequency<=3 or frequency>100; or a list.
