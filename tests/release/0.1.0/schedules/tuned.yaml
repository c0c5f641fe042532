# Tuned for 'attention' on 'small': 37.5 us simulated, against the default's 42.1 us
format: 1
in_flight: 0
l2_lookahead: 256KiB
tile_bytes: 0
block_bytes: 0
queue_depth: 12
command_depth: 8
load_ports: 0
store_ports: 1
attention_slices: 0
prefetch: true
allocation: rings
host_share: 0
ops:
  whole: {sms: all, split: length, parts: 3}
  recent: {split: head}
