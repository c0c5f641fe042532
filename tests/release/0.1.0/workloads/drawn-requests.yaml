config: ../checkpoint
batch: 2
seed: 3
requests: {count: 4, interval: 300us, prompt: [3, 12], steps: 2, pages: 2}
