# For workloads/attention.yaml
ops:
  whole: {split: length, parts: 3, sms: all}
  recent: {split: head}
