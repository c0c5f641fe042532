allocation: pool
ops: {"w*": {split: slice, parts: 2}}
