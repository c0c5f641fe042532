# The file is what `vdc run --outputs` wrote for qwen3-moe.yaml.
architecture: qwen3_moe
layers: 1
hidden: 32
intermediate: 16
heads: 2
vocabulary: 16
batch: 2
context: 9
experts: {count: 8, active: 3, normalise: false}
routing.file: ../outputs/qwen3-moe.safetensors
