sms: 4
chiplets: 2
fabric: {bandwidth: 10GB/s}
