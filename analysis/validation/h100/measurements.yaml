# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-02"
kernel: b0d064236aec
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.2371399763666453TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: add
    program_hash: fc6c3b890397fa6b
    time: 18.352us
  - case: argmax
    program_hash: "87fe11fbb3e087d3"
    time: 11.724us
  - case: attention
    program_hash: a5979069a66e2aa2
    time: 18.932us
  - case: "attention batch=32"
    program_hash: f5177508a8f06da3
    time: 60.480us
  - case: "attention batch=32 context=8192"
    program_hash: fe26406d5d69db77
    time: 359.072us
  - case: "attention batch=8 context=4096"
    program_hash: "886699d12c845031"
    time: 60.064us
  - case: "attention context=128"
    program_hash: ac1152560a409e48
    time: 19.964us
  - case: "attention context=16384"
    program_hash: "721a8e8cab12ade5"
    time: 37.408us
  - case: attention-projection
    program_hash: ac66786515000d78
    time: 27.872us
  - case: "attention-projection batch=8"
    program_hash: "7207e6e35c04bacb"
    time: 40.416us
  - case: "attention-projection context=8192"
    program_hash: "6fb1385d179c64b4"
    time: 37.440us
  - case: "attention-projection ops.attention.parts=2"
    program_hash: f07432c8050453d4
    time: 34.176us
  - case: "attention-projection ops.attention.sms=0-15"
    program_hash: f07432c8050453d4
    time: 34.048us
  - case: "attention-projection ops.o.split=k"
    program_hash: "20e686451e8864b6"
    time: 31.648us
  - case: "attention-projection prefetch=false"
    program_hash: "290196f1a303cce2"
    time: 33.152us
  - case: "attention-projection queue_depth=2"
    program_hash: "933a92fbab60d298"
    time: 30.272us
  - case: "attention-projection sms=33"
    program_hash: "0772cbfa7820f741"
    time: 42.336us
  - case: large
    program_hash: "773194847741f2da"
    time: 409.056us
  - case: "large batch=16"
    program_hash: "1a34e1948cad0734"
    time: 523.136us
  - case: "large batch=32"
    program_hash: "32bdf15f0efebef4"
    time: 641.888us
  - case: "large batch=4"
    program_hash: "00f8f4114104a951"
    time: 446.720us
  - case: "large command_depth=1"
    program_hash: "92dfb3a01a3ad8f6"
    time: 430.080us
  - case: "large context=8192"
    program_hash: "4bc20bac30e16f8e"
    time: 438.016us
  - case: "large in_flight=192KiB"
    program_hash: "81614f77519b21fa"
    time: 487.008us
  - case: "large in_flight=1B"
    program_hash: b37f014fbf34fa5a
    time: 463.456us
  - case: "large l2_lookahead=0"
    program_hash: "94024b3396b4731a"
    time: 438.912us
  - case: "large l2_lookahead=512KiB"
    program_hash: a7bc171694c4949a
    time: 408.864us
  - case: "large load_ports=1"
    program_hash: "9be7f4421f91f616"
    time: 434.400us
  - case: "large prefetch=false"
    program_hash: "71432bc88bda6f80"
    time: 470.368us
  - case: "large queue_depth=1"
    program_hash: b70c24de6abf11a2
    time: 620.032us
  - case: "large queue_depth=2"
    program_hash: ae1678a71288784a
    time: 430.880us
  - case: "large shared_memory=113KiB"
    program_hash: "60aa3966ee318102"
    time: 432.352us
  - case: "large shared_memory=64KiB"
    program_hash: "5e9fa028ee2ca4f6"
    time: 792.416us
  - case: "large sms=16"
    program_hash: "6914253ef8eb129f"
    time: 1407.264us
  - case: "large sms=66"
    program_hash: "57a797cac050a864"
    time: 483.168us
  - case: "large sms=96"
    program_hash: b925a45a96ccfe72
    time: 430.112us
  - case: "large tile_bytes=8KiB"
    program_hash: "941f7039aee1a5fe"
    time: 499.648us
  - case: llama-3.1-8b
    program_hash: "3a3f1d637dcdb739"
    time: 4852.768us
  - case: llama-3.2-1b
    program_hash: e4b6a08059fd13ce
    time: 916.160us
  - case: "llama-3.2-1b batch=32"
    program_hash: fcd488b4ddcaecd1
    time: 1940.032us
  - case: mlp
    program_hash: "65d8517324ed74b7"
    time: 104.352us
  - case: "mlp batch=16"
    program_hash: e0086128f6e13697
    time: 109.440us
  - case: "mlp batch=32"
    program_hash: ec1d16b43270a357
    time: 115.360us
  - case: "mlp batch=4"
    program_hash: "31fbf2961cb310b7"
    time: 104.800us
  - case: "mlp in_flight=192KiB"
    program_hash: bcf91afe4220a797
    time: 113.504us
  - case: "mlp in_flight=1B"
    program_hash: "862faeff4bb33af7"
    time: 116.256us
  - case: "mlp l2_lookahead=0"
    program_hash: "553fdb37edde61d7"
    time: 104.992us
  - case: "mlp load_ports=1"
    program_hash: "87c755f3406d0937"
    time: 105.248us
  - case: "mlp mlp-fused"
    program_hash: d5e9802b8ebf8d05
    time: 104.288us
  - case: "mlp mlp-tiled"
    program_hash: "10c8d197abc5d227"
    time: 105.600us
  - case: "mlp ops.h.block=16"
    program_hash: "462383069605e96b"
    time: 104.160us
  - case: "mlp ops.y.block=128"
    program_hash: "2cef3dcef13894f7"
    time: 130.368us
  - case: "mlp ops.y.sms=0-31"
    program_hash: "2cef3dcef13894f7"
    time: 129.824us
  - case: "mlp ops.y.split=k"
    program_hash: c223c25f1eea27d7
    time: 107.744us
  - case: "mlp prefetch=false"
    program_hash: f0e6d2db7faacf37
    time: 107.744us
  - case: "mlp queue_depth=1"
    program_hash: "9464cdbd37ce22d7"
    time: 117.984us
  - case: "mlp shared_memory=113KiB"
    program_hash: "3c79ed576547c7d7"
    time: 105.920us
  - case: "mlp shared_memory=64KiB"
    program_hash: cdec846ca3b4bc77
    time: 148.288us
  - case: "mlp sms=16"
    program_hash: abd3ccf0862b7b4c
    time: 333.376us
  - case: "mlp sms=48"
    program_hash: "833574ee73d86dba"
    time: 136.384us
  - case: "mlp sms=66"
    program_hash: "29199fa5b8fa83f1"
    time: 115.872us
  - case: "mlp tile_bytes=4KiB"
    program_hash: d66ae97d0759e9b7
    time: 267.264us
  - case: "mlp tile_bytes=8KiB"
    program_hash: a494069b2eaf0ff7
    time: 113.376us
  - case: norm
    program_hash: "714f059b4580d32c"
    time: 9.604us
  - case: "norm batch=32"
    program_hash: "1be9b4dde2d37913"
    time: 11.824us
  - case: product-1024x1024x1024
    program_hash: ddd390e6ee4c4643
    time: 20.004us
  - case: product-128x8192x4096
    program_hash: bfc41e1a41057263
    time: 48.032us
  - case: product-16x14336x4096
    program_hash: "89081cc12d6e4983"
    time: 48.384us
  - case: product-1x1024x1024
    program_hash: "0b7cbd24888780cb"
    time: 10.524us
  - case: product-1x12288x4096
    program_hash: "74dadcb1b25618a3"
    time: 41.216us
  - case: product-1x256x256
    program_hash: a5a03a158434e8ab
    time: 9.840us
  - case: product-1x32768x8192
    program_hash: a216f198ae62151c
    time: 178.048us
  - case: product-1x4096x12288
    program_hash: "0f760b101afcdce3"
    time: 41.344us
  - case: product-1x4096x4096
    program_hash: "4621c0e7305ee7e3"
    time: 20.256us
  - case: product-2048x2048x2048
    program_hash: a8c1450bd988cd1c
    time: 44.480us
  - case: product-32x28672x8192
    program_hash: b32b41c115b7d343
    time: 160.448us
  - case: product-32x4096x4096
    program_hash: "2e6d37d50011d5a3"
    time: 22.688us
  - case: product-4096x4096x4096
    program_hash: "65d8779895984294"
    time: 263.904us
  - case: product-512x4096x4096
    program_hash: f5c0bd28c4fe5d03
    time: 48.704us
  - case: product-64x4096x4096
    program_hash: "5b26e8c243f18b63"
    time: 36.576us
  - case: product-8x4096x4096
    program_hash: "3b196cc293908163"
    time: 20.384us
  - case: qwen3-1.7b
    program_hash: "9965f2fbbe20216f"
    time: 1345.664us
  - case: qwen3-8b
    program_hash: a00288d6794c3af5
    time: 4920.128us
  - case: "qwen3-8b batch=8"
    program_hash: f12575e701a4712f
    time: 5626.272us
  - case: "rope batch=16"
    program_hash: "1ffc81f4985e1dd8"
    time: 19.244us
  - case: "silu batch=8"
    program_hash: "977f3ff81705be43"
    time: 10.088us
  - case: small
    program_hash: "579daae4da16ea9f"
    time: 206.784us
  - case: "small batch=16"
    program_hash: "99c79f4442fed9eb"
    time: 318.624us
  - case: "small batch=32"
    program_hash: "14c1ed1af8bc087d"
    time: 458.400us
  - case: "small batch=4"
    program_hash: "9402428a24bd6ea3"
    time: 242.816us
  - case: "small command_depth=1"
    program_hash: "511113ddb3a5cdc7"
    time: 233.088us
  - case: "small in_flight=192KiB"
    program_hash: "344ffbb1e36b026f"
    time: 255.296us
  - case: "small in_flight=1B"
    program_hash: "56caf2af8e1a24ef"
    time: 229.376us
  - case: "small l2_lookahead=0"
    program_hash: bcc02775ef675197
    time: 221.056us
  - case: "small load_ports=1"
    program_hash: cb04f9407c38ec67
    time: 244.896us
  - case: "small prefetch=false"
    program_hash: "5f16315d87f8c206"
    time: 261.216us
  - case: "small queue_depth=1"
    program_hash: "6be81c781434e8db"
    time: 307.264us
  - case: "small shared_memory=64KiB"
    program_hash: "2ca2c35482ed8bc3"
    time: 324.608us
  - case: "small sms=16"
    program_hash: "9fc4382f72ca97ea"
    time: 662.912us
  - case: "small sms=48"
    program_hash: dae862490686dd93
    time: 303.200us
  - case: "small steps=4"
    program_hash: "1a55b2fc916c3ccc"
    time: 201.976us
  - case: "small store_ports=2"
    program_hash: "4c1830d82db2b787"
    time: 214.272us
  - case: "small tile_bytes=4KiB"
    program_hash: fe1278b0b64cbc73
    time: 424.736us
  - case: "small tokens=16"
    program_hash: "79103a99e2624d2d"
    time: 307.936us
