# @package _global_
# One TSV, CSV or workbook, at data.path.
defaults:
  - /split: folds
  - /groups: pattern

data:
  name: table
  loader: morph.data.sources.table
  stratify: morph.data.groups.column_or_pattern
  path: null
  encoding: null
  sheet: null
  columns: null
  extra: null # A file of further training rows. Lemmas that the main data has are left out of it.
