// The parameters of a schedule, and reading a schedule file.
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/limits.hpp"
#include "vdc/support/shipped.hpp"

namespace vdc {

Parameters parameters(Schedule& schedule) {
  constexpr double kKiB = 1024;
  constexpr double kMiB = kKiB * kKiB;
  return {"schedule",
          {
              {"in_flight",
               &schedule.in_flight,
               Measure::bytes,
               {1, 16 * kMiB},
               "Bytes under way on each load port"},
              {"l2_lookahead",
               &schedule.l2_lookahead,
               Measure::bytes,
               {0, 256 * kMiB},
               "Bytes that a load port prefetches into L2 ahead of its ring"},
              {"tile_bytes",
               &schedule.tile_bytes,
               Measure::bytes,
               {0, kMiB},
               "The size that weight tiles aim for; 0 lets the compiler choose"},
              {"queue_depth",
               &schedule.queue_depth,
               Measure::none,
               {1, kMaxQueueDepth},
               "Buffers between each port and the compute core"},
              {"command_depth",
               &schedule.command_depth,
               Measure::none,
               {1, kMaxQueueDepth},
               "Commands between the control unit and each port"},
              {"load_ports",
               &schedule.load_ports,
               Measure::none,
               {0, kMaxLoadPorts},
               "Load ports of each SM; 0 for as many as there is room for"},
              {"store_ports",
               &schedule.store_ports,
               Measure::none,
               {1, kMaxStorePorts},
               "Store ports of each SM"},
              {"attention_slices",
               &schedule.attention_slices,
               Measure::none,
               {0, 64},
               "Parts into which a sequence's cache is cut; 0 lets the compiler choose"},
              {"prefetch",
               &schedule.prefetch,
               Measure::none,
               {},
               "If false, no load starts before the previous operator has finished everywhere"},
          }};
}

Schedule read_schedule(const YamlNode& document) {
  const YamlNode mapping = configuration_section(document, "schedule");
  Schedule schedule;
  parameters(schedule).read(mapping, {"ops"});
  if (const YamlNode* ops = mapping.find("ops")) {
    ops->fail(
        "per-operator schedules (`ops`) are not supported yet; the compiler places every operator");
  }
  return schedule;
}

Schedule load_schedule(const std::string& path_or_name) {
  return read_schedule(parse_yaml(read_file_or_shipped(ShippedKind::schedule, path_or_name)));
}

}  // namespace vdc
