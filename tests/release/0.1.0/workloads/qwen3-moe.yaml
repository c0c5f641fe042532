architecture: qwen3_moe
layers: 1
hidden: 32
intermediate: 16
heads: 2
vocabulary: 16
batch: 2
context: 9
experts: {count: 8, active: 3, normalise: false}
