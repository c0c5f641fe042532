config: ../checkpoint/config.json
batch: 2
requests:
  chunk: 4
  pages: 3
  prompt_weights: false
  tolerance: 0
  list:
    - {prompt: 9, steps: 3}
    - {arrival: 2ms, prompt: 70, steps: 2}
    - {prompt: 400, steps: 1}   # can never fit
    - {arrival: 0.005s, prompt: 2, steps: 4}
