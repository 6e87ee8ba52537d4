# @package _global_
# Japanese past tenses: the embedded corpus, or the verbs in data.path.
defaults:
  - /split: folds
  - /groups: japanese_past

data:
  name: japanese
  loader: morph.languages.japanese.verbs.load
  stratify: morph.languages.japanese.verb_types.label
  path: null
  encoding: null
  sheet: null
  columns: null
  extra: null # A file of further training rows, or embedded. Lemmas that the main data has are left out of it.
