sharing: interleaved
steps: 2
programs:
  a: {workload: gpt2.yaml, layers: 1}
  b: {workload: mlp.yaml}
