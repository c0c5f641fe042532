# For workloads/mlp.yaml
format: 1
in_flight: 20KiB
l2_lookahead: 64KiB
tile_bytes: 8KiB
block_bytes: 4KiB
queue_depth: 5
command_depth: 3
load_ports: 3
store_ports: 2
attention_slices: 2
prefetch: false
allocation: rings
host_share: 0.25
placement:
  "w_*": near
  w_up: 0.5
  w_down: host
  x: hbm
ops:
  "*": {wait: tensor}
  "[gu]*": {sms: 0-2, split: rows, block: 32, order: 1, port: 1}
  up: {tile_bytes: 2KiB, wait: merged}
  h: {sms: 3, fuse: false, order: 2, block: auto}
  y: {sms: [2-3, 0], split: k, parts: 2, wait: tile}
