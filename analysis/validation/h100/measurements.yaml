# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.2390428016064603TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: add
    program_hash: "6dceabf7c682104b"
    time: 18.688us
  - case: argmax
    program_hash: "66f4d30be8640715"
    time: 12.512us
  - case: attention
    program_hash: "13ce0c82a974ff6a"
    time: 19.616us
  - case: "attention batch=32"
    program_hash: "50db0cab5c889a83"
    time: 61.504us
  - case: "attention batch=32 context=8192"
    program_hash: "526afb6d52f72437"
    time: 360.800us
  - case: "attention batch=8 context=4096"
    program_hash: "461e5beb4e2c31d1"
    time: 61.472us
  - case: "attention context=128"
    program_hash: "08229aa6b7792860"
    time: 20.832us
  - case: "attention context=16384"
    program_hash: "7266fcffe514d7ad"
    time: 37.984us
  - case: attention-projection
    program_hash: "89f957bc7e8bb090"
    time: 28.768us
  - case: "attention-projection batch=8"
    program_hash: acdbaa772197ebab
    time: 40.992us
  - case: "attention-projection context=8192"
    program_hash: "63e5b1e6ebcdfe4c"
    time: 38.208us
  - case: "attention-projection ops.attention.parts=2"
    program_hash: "6d27914416ac7e2c"
    time: 34.240us
  - case: "attention-projection ops.attention.sms=0-15"
    program_hash: "6d27914416ac7e2c"
    time: 34.192us
  - case: "attention-projection ops.o.split=k"
    program_hash: c47130c740647bc6
    time: 32.096us
  - case: "attention-projection prefetch=false"
    program_hash: "280eac047b1e5602"
    time: 33.824us
  - case: "attention-projection queue_depth=2"
    program_hash: "0a4a856883665e20"
    time: 30.720us
  - case: "attention-projection sms=33"
    program_hash: "31b084e958dfb741"
    time: 40.352us
  - case: large
    program_hash: e47b085e44ba98fe
    time: 412.032us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 522.560us
  - case: "large batch=32"
    program_hash: "7290452abcd1a206"
    time: 636.160us
  - case: "large batch=4"
    program_hash: "61c4730d50b1ddbb"
    time: 448.640us
  - case: "large command_depth=1"
    program_hash: dce7b0f2c11af012
    time: 437.920us
  - case: "large context=8192"
    program_hash: "9c95112076ff84d2"
    time: 439.552us
  - case: "large in_flight=192KiB"
    program_hash: "5b88f14c6f65750e"
    time: 488.432us
  - case: "large in_flight=1B"
    program_hash: "471dc9667adfe8de"
    time: 458.544us
  - case: "large l2_lookahead=0"
    program_hash: "6d2328522fcfb3d6"
    time: 441.760us
  - case: "large l2_lookahead=512KiB"
    program_hash: "3dc293dc9c433d86"
    time: 410.768us
  - case: "large load_ports=1"
    program_hash: "314d58b223ece32a"
    time: 440.512us
  - case: "large prefetch=false"
    program_hash: ba3669ccea209a8c
    time: 473.360us
  - case: "large queue_depth=1"
    program_hash: "7b020bcaa493da7e"
    time: 619.520us
  - case: "large queue_depth=2"
    program_hash: "2015efde3cd691f6"
    time: 434.656us
  - case: "large shared_memory=113KiB"
    program_hash: fe164805f7a2a53e
    time: 438.208us
  - case: "large shared_memory=64KiB"
    program_hash: "361e56aa677f3bfe"
    time: 798.368us
  - case: "large sms=16"
    program_hash: db511cd7bcf4b9c1
    time: 1353.728us
  - case: "large sms=66"
    program_hash: "6bc2bda107879cd2"
    time: 474.960us
  - case: "large sms=96"
    program_hash: e9db3488460cb443
    time: 434.048us
  - case: "large tile_bytes=8KiB"
    program_hash: "3c44c097e57a9056"
    time: 497.728us
  - case: llama-3.1-8b
    program_hash: "5aad2bf63b68decc"
    time: 4867.744us
  - case: llama-3.2-1b
    program_hash: "2de3eb331808a76e"
    time: 935.072us
  - case: "llama-3.2-1b batch=32"
    program_hash: "49f1a974d9c5d85a"
    time: 1933.536us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 104.432us
  - case: "mlp batch=16"
    program_hash: b1d0957c230267f7
    time: 109.664us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 115.760us
  - case: "mlp batch=4"
    program_hash: "5c01f1c3ea0b62b7"
    time: 104.976us
  - case: "mlp in_flight=192KiB"
    program_hash: "708ac766306df657"
    time: 113.632us
  - case: "mlp in_flight=1B"
    program_hash: "1116749745a0a377"
    time: 113.904us
  - case: "mlp l2_lookahead=0"
    program_hash: e11017cbf8772857
    time: 105.008us
  - case: "mlp load_ports=1"
    program_hash: "055354e9cfd1da77"
    time: 105.248us
  - case: "mlp mlp-fused"
    program_hash: b581e01fd55c1925
    time: 104.048us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 105.744us
  - case: "mlp ops.h.block=16"
    program_hash: edfaba7392ec1b03
    time: 104.096us
  - case: "mlp ops.y.block=128"
    program_hash: "9912f0885c67ac37"
    time: 128.416us
  - case: "mlp ops.y.sms=0-31"
    program_hash: "9912f0885c67ac37"
    time: 128.448us
  - case: "mlp ops.y.split=k"
    program_hash: b90a5e61b23e93b7
    time: 107.856us
  - case: "mlp prefetch=false"
    program_hash: b8d15cbaa67ac177
    time: 107.888us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 119.264us
  - case: "mlp shared_memory=113KiB"
    program_hash: "260c0f5436d8ed97"
    time: 106.416us
  - case: "mlp shared_memory=64KiB"
    program_hash: "46fbe46d18463097"
    time: 149.088us
  - case: "mlp sms=16"
    program_hash: "089252ca1cc4babc"
    time: 327.136us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 133.984us
  - case: "mlp sms=66"
    program_hash: "9d5ecdf1991ebfb1"
    time: 114.224us
  - case: "mlp tile_bytes=4KiB"
    program_hash: "05f5625c08edf717"
    time: 260.320us
  - case: "mlp tile_bytes=8KiB"
    program_hash: "5d223e3a2e00bcf7"
    time: 111.808us
  - case: norm
    program_hash: c826b8cf79832db0
    time: 9.776us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.872us
  - case: product-1024x1024x1024
    program_hash: ebf4d3941dbeaf43
    time: 19.424us
  - case: product-128x8192x4096
    program_hash: f76fb774b51052a3
    time: 47.072us
  - case: product-16x14336x4096
    program_hash: e913cd4153f9aa73
    time: 48.384us
  - case: product-1x1024x1024
    program_hash: "07310f475fcae04b"
    time: 11.072us
  - case: product-1x12288x4096
    program_hash: "50d9be46cf6c6d43"
    time: 41.360us
  - case: product-1x256x256
    program_hash: "93cc3b3fda25fc6b"
    time: 10.112us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 178.560us
  - case: product-1x4096x12288
    program_hash: d688801d971a09e3
    time: 41.344us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 20.352us
  - case: product-2048x2048x2048
    program_hash: "119d925ca13b53dc"
    time: 44.384us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 160.128us
  - case: product-32x4096x4096
    program_hash: a85289000d121423
    time: 23.392us
  - case: product-4096x4096x4096
    program_hash: "76ca4d25f65bff34"
    time: 266.656us
  - case: product-512x4096x4096
    program_hash: f8c0ab54971e01c3
    time: 49.344us
  - case: product-64x4096x4096
    program_hash: b68994ad79e93323
    time: 36.128us
  - case: product-8x4096x4096
    program_hash: "328219c16d545323"
    time: 20.416us
  - case: qwen3-1.7b
    program_hash: c2606ba106cffba5
    time: 1366.752us
  - case: qwen3-8b
    program_hash: "9b5d87b1f2aa5f25"
    time: 4946.048us
  - case: "qwen3-8b batch=8"
    program_hash: "6927bcaab4a59a39"
    time: 5627.808us
  - case: "rope batch=16"
    program_hash: "1566e4a95ed5d318"
    time: 20.608us
  - case: "silu batch=8"
    program_hash: "60b481aa1bae3823"
    time: 10.144us
  - case: small
    program_hash: "2f405af08b9acfaa"
    time: 213.824us
  - case: "small batch=16"
    program_hash: ef92e54d636d20a0
    time: 324.112us
  - case: "small batch=32"
    program_hash: fa5bb93fc2ad7092
    time: 455.648us
  - case: "small batch=4"
    program_hash: "4709e18a9744ed94"
    time: 250.560us
  - case: "small command_depth=1"
    program_hash: ed708f507f96a302
    time: 241.088us
  - case: "small in_flight=192KiB"
    program_hash: "64614601eb99f4ba"
    time: 259.744us
  - case: "small in_flight=1B"
    program_hash: "987040610c57c282"
    time: 237.472us
  - case: "small l2_lookahead=0"
    program_hash: "4c50e7793cc7f322"
    time: 226.992us
  - case: "small load_ports=1"
    program_hash: "768b2df69550a59e"
    time: 252.208us
  - case: "small prefetch=false"
    program_hash: "697195bb8ea9a76f"
    time: 266.400us
  - case: "small queue_depth=1"
    program_hash: "20285d5eb60ce2e2"
    time: 315.968us
  - case: "small shared_memory=64KiB"
    program_hash: "6ca0868040aca34a"
    time: 334.480us
  - case: "small sms=16"
    program_hash: d08776f1644241f8
    time: 641.248us
  - case: "small sms=48"
    program_hash: "4304ee6a0c0fd4bf"
    time: 291.616us
  - case: "small steps=4"
    program_hash: "11fb718c1cfe2bd9"
    time: 209.584us
  - case: "small store_ports=2"
    program_hash: "623c518631e12916"
    time: 222.432us
  - case: "small tile_bytes=4KiB"
    program_hash: "6e6528f903ed591e"
    time: 423.424us
  - case: "small tokens=16"
    program_hash: "5dcbfb2e5319cb26"
    time: 316.608us
