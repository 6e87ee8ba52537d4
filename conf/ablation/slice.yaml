# Words by ending, change and tags, as the report's discovery prints them.
name: slice
ending: null
change: null
tags: null
