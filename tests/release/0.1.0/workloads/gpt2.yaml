{architecture: gpt2, layers: 1, hidden: 32, intermediate: 64, heads: 2, vocabulary: 24, positions: 48,
 context: 12, steps: 3}
