# NVIDIA H100 SXM, 80 GB of HBM3
format: 1
source: Memory system measured at 1.98 GHz with CUDA 13.0; the units' costs are estimates
calibrated: true

sms: 132
shared_memory: 227KiB
launch: 5us

hbm:
  bandwidth: 3233GB/s
  latency: 460ns # A 16 KiB copy takes 810 ns when every SM has one in flight.
l2:
  capacity: 50MiB
  bandwidth: 7800GB/s
  latency: 200ns # A 1 KiB copy takes 210 ns.
  write_latency: 640ns
  miss_queue: 2MiB # HBM needs 32 KiB in flight from each SM; this much of it is waiting.
link:
  bandwidth: 115GB/s

# With l2.write_latency, these divide up a measured 2.37 us for store, signal, poll and load.
counter:
  signal: 700ns
  interval: 2ns
  poll: 500ns

control:
  instruction: 40ns
  command: 150ns
port:
  command: 100ns
  tile: 140ns
compute:
  peak: 7.495TFLOP/s
  instruction: 40ns
  matmul: {fixed: 100ns, rate: 200GB/s, chunk: 60ns, bandwidth: 250GB/s, flops: 4.5TFLOP/s}
  norm: {fixed: 100ns, rate: 200GB/s}
  rope: {fixed: 100ns, rate: 200GB/s}
  add: {fixed: 100ns, rate: 200GB/s}
  silu_mul: {fixed: 100ns, rate: 200GB/s}
  attend: {fixed: 100ns, rate: 200GB/s, tile: 180ns}
  merge: {fixed: 100ns, rate: 200GB/s}
  argmax: {fixed: 100ns, rate: 200GB/s}
