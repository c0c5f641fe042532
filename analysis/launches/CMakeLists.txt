# `sim` and `run` as a user asks for them: verified first, and with a trace and a report.
vdc_library(launches PUBLIC vdc::traces PRIVATE vdc::reports)
