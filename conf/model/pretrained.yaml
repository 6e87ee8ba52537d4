# A Hugging Face sequence-to-sequence model, fine-tuned. It needs the extra `pretrained`.
name: pretrained
_target_: morph.learners.pretrained.PretrainedLearner
source: google/byt5-small # A name on the Hub, or a folder.
revision: null # A branch, tag or commit on the Hub.
# These replace the recipe's, which suit a small network that starts from nothing.
steps: 4000
batch_size: 32
learning_rate: 0.0003
