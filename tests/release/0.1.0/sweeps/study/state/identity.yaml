format: 1
fingerprint: "5d32737109bb5116"
