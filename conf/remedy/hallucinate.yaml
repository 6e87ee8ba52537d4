# Invented words that keep the ending which conditions the change (after Anastasopoulos and Neubig 2019).
hallucinate:
  amount: 1.0
  keep: 3
  power: 0.5
  on_trial: false # If true, each run also trains without them, and keeps what does better on dev.
