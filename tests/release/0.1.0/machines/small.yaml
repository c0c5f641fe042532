# On top of the file beside it, in many units
base: calibrated.yaml
sms: 4
shared_memory: 200 kib
hbm: {bandwidth: 50GB/s, capacity: 2GB, latency: 0.1µs}
l2.capacity: 8_388_608B
host.bandwidth: 4GiB/s
compute.peak: 5TFLOPS
launch: 0.002ms
