# Ragged batches, experts, adapters and several programs in a launch, on an H100
format: 1
machine: h100
limits: {mean_error: 0.08, worst_error: 0.3}

workloads:
  # Three layers of Qwen3-8B.
  dense: {architecture: qwen3, layers: 3, hidden: 4096, intermediate: 12288, heads: 32, kv_heads: 8, head_dim: 128, vocabulary: 16384}
  # The layers of Qwen3-30B-A3B, and of Mixtral-8x7B.
  fine:
    {architecture: qwen3_moe, layers: 6, hidden: 2048, intermediate: 768, heads: 32, kv_heads: 4, head_dim: 128, vocabulary: 16384,
     experts: {count: 128, active: 8}}
  coarse:
    {architecture: mixtral, layers: 2, hidden: 4096, intermediate: 14336, heads: 32, kv_heads: 8, vocabulary: 16384,
     experts: {count: 8, active: 2}}
  two-dense:
    programs:
      first: {workload: qwen3-1.7b, layers: 4, vocabulary: 16384}
      second: {workload: llama-3.1-8b, layers: 2, vocabulary: 16384}

cases:
  # Ragged batches
  - {workload: dense, set: {workload.context: "32768,128,128,128,128,128,128,128"}}
  - {workload: dense, set: {workload.context: "8192,4096,2048,1024,512,256,128,64"}}
  - {workload: dense, set: {workload.context: "5000,70"}}
  - {workload: dense, set: {workload.context: "300,3000,30,12000", machine.sms: 66}}
  - {workload: dense, schedule: one-slice-per-head, set: {workload.context: "16384,128,128,128"}}
  - {workload: qwen3-8b, set: {workload.context: "32768,128,128,128,128,128,128,128"}}
  # Experts. A measurement routes by its random values, so in every case the number of distinct
  # experts is certain: there is one token, or each token chooses all.
  - {workload: fine}
  - {workload: fine, set: {machine.sms: 66}}
  - {workload: fine, set: {schedule.tile_bytes: 24KiB}}
  - {workload: coarse}
  - {workload: coarse, set: {workload.batch: 8, workload.experts.count: 2}}
  - {workload: qwen3-30b-a3b}
  # Adapters
  - {workload: dense, set: {workload.adapters.count: 1}}
  - {workload: dense, set: {workload.adapters.count: 8, workload.batch: 8}}
  - {workload: dense, set: {workload.adapters.count: 2, workload.adapters.rank: 64, workload.batch: 4}}
  - {workload: qwen3-8b, set: {workload.adapters.count: 8, workload.batch: 8}}
  # Several programs
  - {workload: two-dense}
  - {workload: two-dense, set: {workload.sharing: interleaved}}
  - {workload: two-decodes}
  - {workload: prompt-beside-decode}
