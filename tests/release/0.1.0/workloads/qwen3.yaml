# With random adapters
architecture: qwen3
layers: 1
hidden: 32
intermediate: 32
heads: 2
vocabulary: 16
batch: 3
context: 20
adapters: {count: 2, rank: 8, targets: [q, v, down], sequences: [1, -1, 0]}
