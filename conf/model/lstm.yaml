# An attentive LSTM encoder-decoder. It ignores the recipe's layers, heads, feedforward and position_shift.
name: lstm
_target_: morph.learners.lstm.LstmLearner
layers: 1
