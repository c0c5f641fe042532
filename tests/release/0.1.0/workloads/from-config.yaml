config: ../checkpoint
weights: ../checkpoint/model.safetensors
norm_eps: 0.5
batch: 2
tokens: 3
context: 3
token_ids: [5, 9, 4]
adapters: {folders: [../adapter], sequences: [-1, 0]}
