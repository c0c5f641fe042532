# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
kernel: "cc8704482050"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.167126977066911TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: add
    program_hash: "6dceabf7c682104b"
    time: 18.480us
  - case: argmax
    program_hash: "66f4d30be8640715"
    time: 12.220us
  - case: attention
    program_hash: "13ce0c82a974ff6a"
    time: 19.476us
  - case: "attention batch=32"
    program_hash: "50db0cab5c889a83"
    time: 62.336us
  - case: "attention batch=32 context=8192"
    program_hash: "526afb6d52f72437"
    time: 366.048us
  - case: "attention batch=8 context=4096"
    program_hash: "461e5beb4e2c31d1"
    time: 61.280us
  - case: "attention context=128"
    program_hash: "08229aa6b7792860"
    time: 20.848us
  - case: "attention context=16384"
    program_hash: "7266fcffe514d7ad"
    time: 38.400us
  - case: attention-projection
    program_hash: "89f957bc7e8bb090"
    time: 28.736us
  - case: "attention-projection batch=8"
    program_hash: acdbaa772197ebab
    time: 41.184us
  - case: "attention-projection context=8192"
    program_hash: "63e5b1e6ebcdfe4c"
    time: 38.592us
  - case: "attention-projection ops.attention.parts=2"
    program_hash: "6d27914416ac7e2c"
    time: 34.400us
  - case: "attention-projection ops.attention.sms=0-15"
    program_hash: "6d27914416ac7e2c"
    time: 34.464us
  - case: "attention-projection ops.o.split=k"
    program_hash: c47130c740647bc6
    time: 32.224us
  - case: "attention-projection prefetch=false"
    program_hash: "280eac047b1e5602"
    time: 33.888us
  - case: "attention-projection queue_depth=2"
    program_hash: "0a4a856883665e20"
    time: 31.008us
  - case: "attention-projection sms=33"
    program_hash: "31b084e958dfb741"
    time: 41.632us
  - case: large
    program_hash: e47b085e44ba98fe
    time: 423.296us
  - case: "large batch=16"
    program_hash: c9bae3085a8cfe72
    time: 529.600us
  - case: "large batch=32"
    program_hash: "7290452abcd1a206"
    time: 640.000us
  - case: "large batch=4"
    program_hash: "61c4730d50b1ddbb"
    time: 455.552us
  - case: "large command_depth=1"
    program_hash: dce7b0f2c11af012
    time: 445.504us
  - case: "large context=8192"
    program_hash: "9c95112076ff84d2"
    time: 450.560us
  - case: "large in_flight=192KiB"
    program_hash: "5b88f14c6f65750e"
    time: 502.144us
  - case: "large in_flight=1B"
    program_hash: "471dc9667adfe8de"
    time: 477.344us
  - case: "large l2_lookahead=0"
    program_hash: "6d2328522fcfb3d6"
    time: 453.440us
  - case: "large l2_lookahead=512KiB"
    program_hash: "3dc293dc9c433d86"
    time: 422.528us
  - case: "large load_ports=1"
    program_hash: "314d58b223ece32a"
    time: 445.760us
  - case: "large prefetch=false"
    program_hash: ba3669ccea209a8c
    time: 481.952us
  - case: "large queue_depth=1"
    program_hash: "7b020bcaa493da7e"
    time: 641.600us
  - case: "large queue_depth=2"
    program_hash: "2015efde3cd691f6"
    time: 444.000us
  - case: "large shared_memory=113KiB"
    program_hash: fe164805f7a2a53e
    time: 445.024us
  - case: "large shared_memory=64KiB"
    program_hash: "361e56aa677f3bfe"
    time: 806.400us
  - case: "large sms=16"
    program_hash: db511cd7bcf4b9c1
    time: 1353.952us
  - case: "large sms=66"
    program_hash: "6bc2bda107879cd2"
    time: 490.976us
  - case: "large sms=96"
    program_hash: e9db3488460cb443
    time: 443.616us
  - case: "large tile_bytes=8KiB"
    program_hash: "3c44c097e57a9056"
    time: 496.576us
  - case: llama-3.1-8b
    program_hash: "5aad2bf63b68decc"
    time: 4974.592us
  - case: llama-3.2-1b
    program_hash: "2de3eb331808a76e"
    time: 942.784us
  - case: "llama-3.2-1b batch=32"
    program_hash: "49f1a974d9c5d85a"
    time: 1927.104us
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 107.008us
  - case: "mlp batch=16"
    program_hash: b1d0957c230267f7
    time: 111.168us
  - case: "mlp batch=32"
    program_hash: "7c12748fd352c1f7"
    time: 118.240us
  - case: "mlp batch=4"
    program_hash: "5c01f1c3ea0b62b7"
    time: 107.872us
  - case: "mlp in_flight=192KiB"
    program_hash: "708ac766306df657"
    time: 116.992us
  - case: "mlp in_flight=1B"
    program_hash: "1116749745a0a377"
    time: 119.104us
  - case: "mlp l2_lookahead=0"
    program_hash: e11017cbf8772857
    time: 108.768us
  - case: "mlp load_ports=1"
    program_hash: "055354e9cfd1da77"
    time: 108.544us
  - case: "mlp mlp-fused"
    program_hash: b581e01fd55c1925
    time: 107.168us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 107.616us
  - case: "mlp ops.h.block=16"
    program_hash: edfaba7392ec1b03
    time: 105.824us
  - case: "mlp ops.y.block=128"
    program_hash: "9912f0885c67ac37"
    time: 130.624us
  - case: "mlp ops.y.sms=0-31"
    program_hash: "9912f0885c67ac37"
    time: 131.072us
  - case: "mlp ops.y.split=k"
    program_hash: b90a5e61b23e93b7
    time: 110.944us
  - case: "mlp prefetch=false"
    program_hash: b8d15cbaa67ac177
    time: 110.784us
  - case: "mlp queue_depth=1"
    program_hash: d2657fc37353adb7
    time: 123.744us
  - case: "mlp shared_memory=113KiB"
    program_hash: "260c0f5436d8ed97"
    time: 109.248us
  - case: "mlp shared_memory=64KiB"
    program_hash: "46fbe46d18463097"
    time: 149.760us
  - case: "mlp sms=16"
    program_hash: "089252ca1cc4babc"
    time: 325.440us
  - case: "mlp sms=48"
    program_hash: b5aa2a81aca431be
    time: 136.000us
  - case: "mlp sms=66"
    program_hash: "9d5ecdf1991ebfb1"
    time: 119.328us
  - case: "mlp tile_bytes=4KiB"
    program_hash: "05f5625c08edf717"
    time: 260.224us
  - case: "mlp tile_bytes=8KiB"
    program_hash: "5d223e3a2e00bcf7"
    time: 113.280us
  - case: norm
    program_hash: c826b8cf79832db0
    time: 9.808us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.784us
  - case: product-1024x1024x1024
    program_hash: ebf4d3941dbeaf43
    time: 19.588us
  - case: product-128x8192x4096
    program_hash: f76fb774b51052a3
    time: 47.552us
  - case: product-16x14336x4096
    program_hash: e913cd4153f9aa73
    time: 49.152us
  - case: product-1x1024x1024
    program_hash: "07310f475fcae04b"
    time: 10.900us
  - case: product-1x12288x4096
    program_hash: "50d9be46cf6c6d43"
    time: 42.432us
  - case: product-1x256x256
    program_hash: "93cc3b3fda25fc6b"
    time: 9.896us
  - case: product-1x32768x8192
    program_hash: "72d4a18db3ca3f9c"
    time: 182.944us
  - case: product-1x4096x12288
    program_hash: d688801d971a09e3
    time: 42.080us
  - case: product-1x4096x4096
    program_hash: "873cfd34f9b3f863"
    time: 20.576us
  - case: product-2048x2048x2048
    program_hash: "119d925ca13b53dc"
    time: 43.904us
  - case: product-32x28672x8192
    program_hash: "85d81e5accf15dc3"
    time: 163.712us
  - case: product-32x4096x4096
    program_hash: a85289000d121423
    time: 23.456us
  - case: product-4096x4096x4096
    program_hash: "76ca4d25f65bff34"
    time: 267.552us
  - case: product-512x4096x4096
    program_hash: f8c0ab54971e01c3
    time: 49.024us
  - case: product-64x4096x4096
    program_hash: b68994ad79e93323
    time: 37.024us
  - case: product-8x4096x4096
    program_hash: "328219c16d545323"
    time: 20.576us
  - case: qwen3-1.7b
    program_hash: c2606ba106cffba5
    time: 1373.024us
  - case: qwen3-8b
    program_hash: "9b5d87b1f2aa5f25"
    time: 5070.624us
  - case: "qwen3-8b batch=8"
    program_hash: "6927bcaab4a59a39"
    time: 5729.248us
  - case: "rope batch=16"
    program_hash: "1566e4a95ed5d318"
    time: 20.500us
  - case: "silu batch=8"
    program_hash: "60b481aa1bae3823"
    time: 10.064us
  - case: small
    program_hash: "2f405af08b9acfaa"
    time: 215.104us
  - case: "small batch=16"
    program_hash: ef92e54d636d20a0
    time: 323.648us
  - case: "small batch=32"
    program_hash: fa5bb93fc2ad7092
    time: 456.512us
  - case: "small batch=4"
    program_hash: "4709e18a9744ed94"
    time: 251.424us
  - case: "small command_depth=1"
    program_hash: ed708f507f96a302
    time: 241.696us
  - case: "small in_flight=192KiB"
    program_hash: "64614601eb99f4ba"
    time: 262.976us
  - case: "small in_flight=1B"
    program_hash: "987040610c57c282"
    time: 242.176us
  - case: "small l2_lookahead=0"
    program_hash: "4c50e7793cc7f322"
    time: 230.944us
  - case: "small load_ports=1"
    program_hash: "768b2df69550a59e"
    time: 251.584us
  - case: "small prefetch=false"
    program_hash: "697195bb8ea9a76f"
    time: 268.224us
  - case: "small queue_depth=1"
    program_hash: "20285d5eb60ce2e2"
    time: 322.336us
  - case: "small shared_memory=64KiB"
    program_hash: "6ca0868040aca34a"
    time: 339.232us
  - case: "small sms=16"
    program_hash: d08776f1644241f8
    time: 644.064us
  - case: "small sms=48"
    program_hash: "4304ee6a0c0fd4bf"
    time: 296.672us
  - case: "small steps=4"
    program_hash: "11fb718c1cfe2bd9"
    time: 211.400us
  - case: "small store_ports=2"
    program_hash: "623c518631e12916"
    time: 222.848us
  - case: "small tile_bytes=4KiB"
    program_hash: "6e6528f903ed591e"
    time: 421.984us
  - case: "small tokens=16"
    program_hash: "5dcbfb2e5319cb26"
    time: 318.592us
