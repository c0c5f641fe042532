# Llama-3.2-1B, one decode step
format: 1
architecture: llama
layers: 16
hidden: 2048
intermediate: 8192
heads: 32
kv_heads: 8
head_dim: 64
vocabulary: 128256
tied_embeddings: true
norm_eps: 1e-5
rope:
  theta: 500000
  scaling: llama3
  factor: 32
  original_context: 8192
  low_frequency_factor: 1
  high_frequency_factor: 4
