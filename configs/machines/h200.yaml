# NVIDIA H200 SXM, 141 GB of HBM3e (uncalibrated)
format: 1
base: h100
source: The H100 with the data sheet's 4.8 TB/s, of which it sustains the same share (96.5%)
calibrated: false

hbm:
  bandwidth: 4630GB/s
