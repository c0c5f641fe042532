base: h100
sms: 2
gpus: 4
gpus_per_node: 2
