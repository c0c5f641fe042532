architecture: qwen2
layers: 1
hidden: 32
intermediate: 32
heads: 2
vocabulary: 40
context: 200
rope: {theta: 100, scaling: yarn, factor: 4, original_context: 64, beta_slow: 2, beta_fast: 6,
       amplitude: 1.3, truncate: false}
