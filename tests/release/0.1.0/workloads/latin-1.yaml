# Latin-1, with carriage returns
name: café
tensors: {x: {shape: [1, 8]}}
ops: [{out: y, op: gelu, in: [x]}]
outputs: [y]
