# The combination that does best over the tuning verbs and four languages.
defaults:
  - hallucinate
  - vote
