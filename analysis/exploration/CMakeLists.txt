# Tuning, and sweeps on this machine or on Slurm.
vdc_library(exploration PUBLIC vdc::jobs PRIVATE vdc::reports nlohmann_json::nlohmann_json)
