# Recordings of a run, their files, critical paths and comparisons.
find_package(Boost CONFIG REQUIRED)

vdc_library(traces PUBLIC vdc::jobs PRIVATE nlohmann_json::nlohmann_json Boost::headers)
