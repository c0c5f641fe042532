# Written by `vdc validate --measure`
format: 1
device: "NVIDIA H100 80GB HBM3"
driver: "580.178.04, CUDA 13.0"
date: "2027-01-01"
sms: 132
shared_memory: 227KiB
memory: 79GiB
l2_capacity: 50MiB
read_bandwidth: 3.167126977066911TB/s
peak: 8.11008TFLOP/s
measurements:
  - case: mlp
    program_hash: "21e31acfc74aceb7"
    time: 107.008us
  - case: "mlp mlp-tiled"
    program_hash: cebe60a8c0dc7e17
    time: 107.616us
  - case: norm
    program_hash: c826b8cf79832db0
    time: 9.808us
  - case: "norm batch=32"
    program_hash: "01fc5110b23de093"
    time: 11.784us
  - case: product-1x256x256
    program_hash: "93cc3b3fda25fc6b"
    time: 9.896us
