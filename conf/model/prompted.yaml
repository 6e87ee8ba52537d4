# An LLM behind an OpenAI-compatible address. It needs the extra `prompted`, and ignores the recipe.
name: prompted
_target_: morph.learners.prompted.PromptedLearner
llm: null # The model's name at that address.
examples: 8 # Training words shown before each question; 0 for none.
choice: similar # Those with the same tags and the longest shared ending; or random, among those with the same tags.
instruction: Inflect the word as its tags say. Reply with the inflected form alone.
request: # Sent with each request. Null leaves a key out.
  temperature: 0
  max_tokens: 64

# These do not decide the result, so they can change while a study is under way.
address: null # As in http://127.0.0.1:8000/v1. Your words are sent there.
key_variable: null # The name of the environment variable that holds the key, if the address needs one.
concurrency: 8 # Requests at once, for each run.
retries: 6
timeout: 120 # Seconds.
