in_flight: 16KiB
ops: {y: {split: k}}
