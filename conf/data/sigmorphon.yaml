# @package _global_
# A shared task's files (data.path=DIR/eng), or one UniMorph file.
defaults:
  - /split: given
  - /groups: tags

data:
  name: sigmorphon
  loader: morph.data.sources.sigmorphon
  stratify: morph.data.groups.pattern
  path: null
  encoding: null
  sheet: null
  columns: null
  size: null # Picks among several training files: high, medium, low, large, small, or a number.
  extra: null # A file of further training rows. Lemmas that the main data has are left out of it.
