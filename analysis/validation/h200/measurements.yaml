# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H200"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 139GiB
l2_capacity: 60MiB
read_bandwidth: 4.713615710712196TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: "attention context=16384"
    program_hash: c4aa5d15a2ebb9ed
    time: 35.488us
  - case: attention-projection
    program_hash: "28e8828d068fe920"
    time: 27.712us
  - case: large
    program_hash: "5600a07d6da3410e"
    time: 345.040us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 464.640us
  - case: "large in_flight=192KiB"
    program_hash: "29adb2ee32b0624e"
    time: 377.536us
  - case: "large l2_lookahead=0"
    program_hash: "672c27115fdc048e"
    time: 338.896us
  - case: "large prefetch=false"
    program_hash: "9eda685a75d0e0c8"
    time: 369.280us
  - case: "large shared_memory=113KiB"
    program_hash: "0a8c0a7eee48a29e"
    time: 387.696us
  - case: llama-3.2-1b
    program_hash: "2c66cf5f53fd7c42"
    time: 822.048us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 79.072us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 92.224us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 79.904us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 108.512us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 124.320us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.808us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 126.720us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 17.344us
  - case: product-2048x2048x2048
    program_hash: "119d925ca13b53dc"
    time: 42.592us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 118.608us
  - case: qwen3-1.7b
    program_hash: c232dcd027f91a61
    time: 1230.688us
  - case: qwen3-8b
    program_hash: "08f23a056a39ca9d"
    time: 4081.632us
  - case: small
    program_hash: "6b452595a9b9dd96"
    time: 194.880us
  - case: "small sms=16"
    program_hash: "3f7c5a4e8da06f34"
    time: 660.128us
  - case: "small tile_bytes=4KiB"
    program_hash: "24b65b11fd0cc512"
    time: 427.168us
