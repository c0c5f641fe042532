# Qwen3-1.7B, one decode step
format: 1
architecture: qwen3
layers: 28
hidden: 2048
intermediate: 6144
heads: 16
kv_heads: 8
head_dim: 128
vocabulary: 151936
tied_embeddings: true
norm_eps: 1e-6
rope:
  theta: 1000000
