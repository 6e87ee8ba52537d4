# The best combination that uses no rules.
defaults:
  - hallucinate
  - from_end
