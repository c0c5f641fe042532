# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 139GiB
l2_capacity: 60MiB
read_bandwidth: 4.610429341326223TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention context=16384"
    program_hash: c4aa5d15a2ebb9ed
    time: 35.392us
  - case: attention-projection
    program_hash: "28e8828d068fe920"
    time: 27.728us
  - case: large
    program_hash: "5600a07d6da3410e"
    time: 347.088us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 464.288us
  - case: "large in_flight=192KiB"
    program_hash: "29adb2ee32b0624e"
    time: 378.048us
  - case: "large l2_lookahead=0"
    program_hash: "672c27115fdc048e"
    time: 343.808us
  - case: "large prefetch=false"
    program_hash: "9eda685a75d0e0c8"
    time: 374.880us
  - case: "large shared_memory=113KiB"
    program_hash: "0a8c0a7eee48a29e"
    time: 385.792us
  - case: llama-3.2-1b
    program_hash: "2c66cf5f53fd7c42"
    time: 824.288us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 80.352us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 93.472us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 81.216us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 107.904us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 123.808us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.776us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 129.648us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 17.504us
  - case: product-2048x2048x2048
    program_hash: c414c7431b272a9c
    time: 42.816us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 120.592us
  - case: qwen3-1.7b
    program_hash: c232dcd027f91a61
    time: 1231.232us
  - case: qwen3-8b
    program_hash: "08f23a056a39ca9d"
    time: 4102.016us
  - case: small
    program_hash: "6b452595a9b9dd96"
    time: 194.848us
  - case: "small sms=16"
    program_hash: "3f7c5a4e8da06f34"
    time: 653.120us
  - case: "small tile_bytes=4KiB"
    program_hash: "24b65b11fd0cc512"
    time: 424.064us
