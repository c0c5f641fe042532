# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2026-12-30"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3237556938.3630495kB/s
peak: 8.11008TFLOP/s
measurements:
  - case: add
    program_hash: "6dceabf7c682104b"
    time: 18.528us
  - case: argmax
    program_hash: "66f4d30be8640715"
    time: 12.192us
  - case: attention
    program_hash: "0b41e9ff34f6788a"
    time: 19.264us
  - case: "attention batch=32"
    program_hash: "50db0cab5c889a83"
    time: 61.568us
  - case: "attention batch=32 context=8192"
    program_hash: "526afb6d52f72437"
    time: 361.152us
  - case: "attention batch=8 context=4096"
    program_hash: "4ce5df94cc4f1d51"
    time: 60.992us
  - case: "attention context=128"
    program_hash: "24f2927b62cdecb0"
    time: 18.688us
  - case: "attention context=16384"
    program_hash: c4aa5d15a2ebb9ed
    time: 37.824us
  - case: attention-projection
    program_hash: "28e8828d068fe920"
    time: 28.768us
  - case: "attention-projection batch=8"
    program_hash: "506c271a2beebe6b"
    time: 41.056us
  - case: "attention-projection context=8192"
    program_hash: "146f4ed505b7d6cc"
    time: 38.224us
  - case: "attention-projection ops.attention.parts=2"
    program_hash: "6d4e012f5383f82c"
    time: 34.592us
  - case: "attention-projection ops.attention.sms=0-15"
    program_hash: "6d4e012f5383f82c"
    time: 34.560us
  - case: "attention-projection ops.o.split=k"
    program_hash: "4b64e8a8b43bc676"
    time: 31.936us
  - case: "attention-projection prefetch=false"
    program_hash: f761446c00decf42
    time: 33.696us
  - case: "attention-projection queue_depth=2"
    program_hash: "94e7a20066cf2a20"
    time: 30.960us
  - case: "attention-projection sms=33"
    program_hash: "9220e9f5c763f2e1"
    time: 41.184us
  - case: large
    program_hash: "5600a07d6da3410e"
    time: 414.800us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 521.568us
  - case: "large batch=32"
    program_hash: "7290452abcd1a206"
    time: 634.784us
  - case: "large batch=4"
    program_hash: f8963d79581a8187
    time: 449.504us
  - case: "large command_depth=1"
    program_hash: "04170d2d7f97c64a"
    time: 432.448us
  - case: "large context=8192"
    program_hash: "8247a0ef2a58b44a"
    time: 439.328us
  - case: "large in_flight=192KiB"
    program_hash: "29adb2ee32b0624e"
    time: 490.016us
  - case: "large in_flight=1B"
    program_hash: b6ca63bd54dfc20e
    time: 458.640us
  - case: "large l2_lookahead=0"
    program_hash: "672c27115fdc048e"
    time: 441.728us
  - case: "large l2_lookahead=512KiB"
    program_hash: be41454f5629979e
    time: 411.072us
  - case: "large load_ports=1"
    program_hash: "599e90dac08993ee"
    time: 438.944us
  - case: "large prefetch=false"
    program_hash: "9eda685a75d0e0c8"
    time: 472.784us
  - case: "large queue_depth=1"
    program_hash: "945f966d04bc42a2"
    time: 621.024us
  - case: "large queue_depth=2"
    program_hash: e715ff6b1bb72716
    time: 434.432us
  - case: "large shared_memory=113KiB"
    program_hash: "0a8c0a7eee48a29e"
    time: 437.664us
  - case: "large shared_memory=64KiB"
    program_hash: "8f5c3ff7a067b3c6"
    time: 797.888us
  - case: "large sms=16"
    program_hash: "0118de404911f999"
    time: 1354.752us
  - case: "large sms=66"
    program_hash: "4ce8838d1495ce1b"
    time: 474.128us
  - case: "large sms=96"
    program_hash: c0c5b21d85c9ea4b
    time: 433.728us
  - case: "large tile_bytes=8KiB"
    program_hash: b3a85a5a90fe4c42
    time: 499.248us
  - case: llama-3.1-8b
    program_hash: c58843a2adcb2838
    time: 4867.520us
  - case: llama-3.2-1b
    program_hash: "2c66cf5f53fd7c42"
    time: 932.928us
  - case: "llama-3.2-1b batch=32"
    program_hash: "49f1a974d9c5d85a"
    time: 1925.152us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 104.240us
  - case: "mlp batch=16"
    program_hash: b1d0957c230267f7
    time: 110.048us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 115.312us
  - case: "mlp batch=4"
    program_hash: "5c01f1c3ea0b62b7"
    time: 104.672us
  - case: "mlp in_flight=192KiB"
    program_hash: "708ac766306df657"
    time: 113.424us
  - case: "mlp in_flight=1B"
    program_hash: "1116749745a0a377"
    time: 113.840us
  - case: "mlp l2_lookahead=0"
    program_hash: e11017cbf8772857
    time: 105.152us
  - case: "mlp load_ports=1"
    program_hash: "055354e9cfd1da77"
    time: 105.312us
  - case: "mlp mlp-fused"
    program_hash: b581e01fd55c1925
    time: 104.048us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 105.696us
  - case: "mlp ops.h.block=16"
    program_hash: edfaba7392ec1b03
    time: 104.000us
  - case: "mlp ops.y.block=128"
    program_hash: "9912f0885c67ac37"
    time: 128.576us
  - case: "mlp ops.y.sms=0-31"
    program_hash: "9912f0885c67ac37"
    time: 128.640us
  - case: "mlp ops.y.split=k"
    program_hash: b90a5e61b23e93b7
    time: 108.032us
  - case: "mlp prefetch=false"
    program_hash: b8d15cbaa67ac177
    time: 107.936us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 118.880us
  - case: "mlp shared_memory=113KiB"
    program_hash: "260c0f5436d8ed97"
    time: 106.736us
  - case: "mlp shared_memory=64KiB"
    program_hash: "46fbe46d18463097"
    time: 148.272us
  - case: "mlp sms=16"
    program_hash: "089252ca1cc4babc"
    time: 325.888us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 133.632us
  - case: "mlp sms=66"
    program_hash: "9d5ecdf1991ebfb1"
    time: 114.336us
  - case: "mlp tile_bytes=4KiB"
    program_hash: "05f5625c08edf717"
    time: 262.400us
  - case: "mlp tile_bytes=8KiB"
    program_hash: "5d223e3a2e00bcf7"
    time: 112.352us
  - case: norm
    program_hash: c826b8cf79832db0
    time: 9.856us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.840us
  - case: product-1024x1024x1024
    program_hash: ebf4d3941dbeaf43
    time: 19.552us
  - case: product-128x8192x4096
    program_hash: f76fb774b51052a3
    time: 47.136us
  - case: product-16x14336x4096
    program_hash: e913cd4153f9aa73
    time: 48.288us
  - case: product-1x1024x1024
    program_hash: "07310f475fcae04b"
    time: 10.880us
  - case: product-1x12288x4096
    program_hash: "50d9be46cf6c6d43"
    time: 41.296us
  - case: product-1x256x256
    program_hash: "93cc3b3fda25fc6b"
    time: 9.856us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 178.400us
  - case: product-1x4096x12288
    program_hash: d688801d971a09e3
    time: 41.280us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 20.288us
  - case: product-2048x2048x2048
    program_hash: "119d925ca13b53dc"
    time: 44.096us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 159.840us
  - case: product-32x4096x4096
    program_hash: a85289000d121423
    time: 22.784us
  - case: product-4096x4096x4096
    program_hash: "76ca4d25f65bff34"
    time: 266.464us
  - case: product-512x4096x4096
    program_hash: f8c0ab54971e01c3
    time: 48.416us
  - case: product-64x4096x4096
    program_hash: b68994ad79e93323
    time: 36.032us
  - case: product-8x4096x4096
    program_hash: "328219c16d545323"
    time: 20.384us
  - case: qwen3-1.7b
    program_hash: c232dcd027f91a61
    time: 1365.504us
  - case: qwen3-8b
    program_hash: "08f23a056a39ca9d"
    time: 4948.416us
  - case: "qwen3-8b batch=8"
    program_hash: "9e856916b3f6da39"
    time: 5645.408us
  - case: "rope batch=16"
    program_hash: "1566e4a95ed5d318"
    time: 20.608us
  - case: "silu batch=8"
    program_hash: "60b481aa1bae3823"
    time: 10.048us
  - case: small
    program_hash: "6b452595a9b9dd96"
    time: 213.664us
  - case: "small batch=16"
    program_hash: ef92e54d636d20a0
    time: 321.232us
  - case: "small batch=32"
    program_hash: fa5bb93fc2ad7092
    time: 452.448us
  - case: "small batch=4"
    program_hash: "352511c3817c1590"
    time: 250.928us
  - case: "small command_depth=1"
    program_hash: fe4183328dd164e6
    time: 239.808us
  - case: "small in_flight=192KiB"
    program_hash: "94fea62e4a1e92f6"
    time: 259.392us
  - case: "small in_flight=1B"
    program_hash: "8d929f4ee4b76c76"
    time: 236.320us
  - case: "small l2_lookahead=0"
    program_hash: fd8cadb0dbfa4976
    time: 228.032us
  - case: "small load_ports=1"
    program_hash: "605fa1d997255d52"
    time: 250.496us
  - case: "small prefetch=false"
    program_hash: f8843efa9868f037
    time: 265.024us
  - case: "small queue_depth=1"
    program_hash: "6c6dd1a0aac8e0de"
    time: 314.752us
  - case: "small shared_memory=64KiB"
    program_hash: "09081a044203f986"
    time: 332.432us
  - case: "small sms=16"
    program_hash: "3f7c5a4e8da06f34"
    time: 642.048us
  - case: "small sms=48"
    program_hash: "187c645d3a6a7cb1"
    time: 295.680us
  - case: "small steps=4"
    program_hash: f062618b896b4535
    time: 208.576us
  - case: "small store_ports=2"
    program_hash: a5b74cfd994bba46
    time: 223.040us
  - case: "small tile_bytes=4KiB"
    program_hash: "24b65b11fd0cc512"
    time: 421.312us
  - case: "small tokens=16"
    program_hash: "3a031b3470d38e9e"
    time: 323.136us
