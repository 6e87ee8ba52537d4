# Ten stratified folds. Seed s tests on fold s mod 10, so ten seeds test every lemma once.
name: folds
