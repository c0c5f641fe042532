// The timing parameters, and the reading of machine files.
#include "vdc/sim/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "vdc/isa/opcode_info.hpp"
#include "vdc/support/shipped.hpp"

namespace vdc::sim {
namespace {

constexpr int kMaxBases = 16;
constexpr const char* kDefaultBase = "h100";

// The ranges are far wider than any hardware, and keep every time within 64 bits of picoseconds.
Parameter seconds(std::string name, double& member, std::string help) {
  return {std::move(name), &member, Measure::seconds, {0, 1e-3}, std::move(help)};
}
Parameter rate(std::string name, double& member, std::string help) {
  return {std::move(name), &member, Measure::bytes_per_second, {1e8, 1e16}, std::move(help)};
}
Parameter flops(std::string name, double& member, std::string help) {
  return {std::move(name), &member, Measure::flops_per_second, {1e9, 1e18}, std::move(help)};
}
Parameter bytes(std::string name, std::int64_t& member, Range range, std::string help) {
  return {std::move(name), &member, Measure::bytes, range, std::move(help)};
}

/// A base is looked for beside the file that names it, and then among the shipped machines.
TextFile read_base(const YamlNode& base, const TextFile& named_in) {
  const std::filesystem::path file = named_in.name;
  const std::filesystem::path beside = file.parent_path() / base.text();
  std::error_code ignored;
  if (std::filesystem::is_regular_file(beside, ignored)) return read_text_file(beside);
  std::vector<ShippedFile> shipped = shipped_files(ShippedKind::machine);
  Names names;
  for (const ShippedFile& machine : shipped) names.push_back(machine.name);
  return std::move(shipped[base.choice("machine", names)].file);
}

void read_machine(const TextFile& file, Machine& machine, int depth) {
  const YamlNode mapping = configuration_section(parse_yaml(file), "machine");
  if (const YamlNode* base = mapping.find("base")) {
    if (depth == kMaxBases) base->fail("the chain of bases does not end");
    read_machine(read_base(*base, file), machine, depth + 1);
  }
  machine.name = std::filesystem::path(file.name).stem().string();
  parameters(machine).read(mapping, {"base"});
}

}  // namespace

Parameters parameters(Machine& m) {
  Machine::Compute& compute = m.compute;
  // clang-format off
  Parameters all{"machine", {
      {"name", &m.name, Measure::none, {}, "What results call it; by default the file's name"},
      {"source", &m.source, Measure::none, {}, "Where the figures come from"},
      {"calibrated", &m.calibrated, Measure::none, {}, "Whether a calibration on such a device produced them"},
      {"sms", &m.limits.sms, Measure::none, {1, kMaxSms}, "Streaming multiprocessors"},
      bytes("shared_memory", m.limits.shared_memory, {1024, 1 << 30}, "For each SM's block"),
      seconds("launch", m.launch, "A launch that does nothing, between two device events"),
      rate("hbm.bandwidth", m.hbm.bandwidth, "The sustained read rate"),
      seconds("hbm.latency", m.hbm.latency, "What a miss adds to a read, short of saturation"),
      bytes("l2.capacity", m.l2.capacity, {1 << 18, 1LL << 34}, "Of all partitions together"),
      {"l2.partitions", &m.l2.partitions, Measure::none, {1, 64}, "Each keeps a copy of what its SMs read"},
      rate("l2.bandwidth", m.l2.bandwidth, "Of hits, for all SMs together"),
      rate("l2.first_read_bandwidth", m.l2.first_read_bandwidth, "Of bytes from HBM that no SM has loaded yet"),
      seconds("l2.latency", m.l2.latency, "The round trip of a small hit"),
      seconds("l2.write_latency", m.l2.write_latency, "Until a small store is known to be done"),
      bytes("l2.miss_queue", m.l2.miss_queue, {0, 1LL << 34}, "Misses queued before hits wait too"),
      rate("link.bandwidth", m.link_bandwidth, "Between one SM and L2, in each direction"),
      seconds("counter.signal", m.counter.signal, "From sending a signal until a poll can see it"),
      seconds("counter.interval", m.counter.interval, "Between signals to one counter"),
      seconds("counter.poll", m.counter.poll, "The round trip of a poll"),
      seconds("control.instruction", m.control.instruction, "A register instruction"),
      seconds("control.send", m.control.send, "Sending a scalar"),
      seconds("control.command", m.control.command, "Decoding a command or a read"),
      seconds("port.command", m.port.command, "Starting a load command"),
      seconds("port.panel", m.port.panel, "Locating each panel of it"),
      seconds("port.issue", m.port.issue, "From a tile's last wait until its copy starts"),
      seconds("port.tile", m.port.tile, "From then until the port can wait for the next"),
      rate("port.lane_rate", m.port.lane_rate, "Of loads and stores that no bulk copy suits"),
      {"port.lookahead_pace", &m.port.lookahead_pace, Measure::none, {0.01, 100}, "As a share of HBM's rate"},
      seconds("store.command", m.store.command, "Starting a store or a signal"),
      seconds("store.panel", m.store.panel, "Writing each panel of a result"),
      flops("compute.peak", compute.peak, "One SM's dense BF16 peak, for the floor"),
      seconds("compute.instruction", compute.instruction, "A register instruction"),
      seconds("compute.receive", compute.receive, "Receiving a scalar"),
      seconds("compute.start", compute.start, "Any other, before it needs its operands"),
      seconds("compute.matmul.chunk", compute.matmul_chunk, "The fixed cost of a weight tile"),
      rate("compute.matmul.bandwidth", compute.matmul_bandwidth, "Reading its operands"),
      flops("compute.matmul.flops", compute.matmul_flops, "What one SM sustains"),
      rate("compute.matmul.narrow_rate", compute.matmul_narrow_rate, "Through a result of up to 32 tokens"),
      seconds("compute.attend.tile", compute.attend_tile, "One tile of keys or of values"),
  }};
  // clang-format on
  for (const OpcodeInfo& opcode : opcode_table()) {
    if (!opcode.computes()) continue;
    Machine::Operation& cost = compute.operations[opcode.opcode];
    const bool streams = opcode.effects == Effects::stream_operands;
    all.all.push_back(seconds(fmt::format("compute.{}.fixed", opcode.mnemonic), cost.fixed,
                              "What each such instruction costs at least"));
    all.all.push_back(rate(fmt::format("compute.{}.rate", opcode.mnemonic), cost.rate,
                           streams ? "Through its result" : "Through its first operand"));
  }
  return all;
}

Machine load_machine(const std::string& path_or_name, const std::vector<Setting>& settings) {
  Machine machine;
  for (const ShippedFile& shipped : shipped_files(ShippedKind::machine)) {
    if (shipped.name == kDefaultBase) read_machine(shipped.file, machine, 0);
  }
  read_machine(read_file_or_shipped(ShippedKind::machine, path_or_name), machine, 0);
  parameters(machine).apply(settings);
  return machine;
}

double floor_us(const Demand& demand, const Machine& machine, int first_step, int steps) {
  const double mean_step = first_step + (steps - 1) / 2.0;
  const double read = static_cast<double>(demand.read_bytes) +
                      static_cast<double>(demand.read_bytes_growth) * mean_step;
  const double peak = machine.compute.peak * machine.limits.sms;
  return 1e6 * std::max(read / machine.hbm.bandwidth, static_cast<double>(demand.flops) / peak);
}

}  // namespace vdc::sim
