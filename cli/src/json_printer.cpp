// Results as JSON. This is the only file that uses nlohmann/json; docs/commands.md lists the keys.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "printer.hpp"
#include "vdc/isa/diagnosis.hpp"
#include "vdc/isa/opcode_info.hpp"

namespace vdc::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

void print(const Json& object) {
  fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json json_of(const Job& job) {
  const Program& program = job.program();
  Json object{{"format", kFormat},
              {"workload", program.name},
              {"program_hash", program_hash(program)},
              {"sms", program.sms},
              {"steps", job.steps}};
  if (const Demand& demand = program.demand; demand.parameters > 0) {
    object["parameters"] = demand.parameters;
    object["weight_bytes"] = demand.weight_bytes;
    object["kv_bytes"] = demand.kv_bytes;
  }
  return object;
}

Json json_of(const OperatorTime& time) {
  return {{"name", time.name}, {"time_us", time.time_us}, {"busy_us", time.busy_us}};
}

Json json_of(const UnitTime& time) {
  Json waits = Json::object();
  for (int cause = 0; cause < kWaitCauses; ++cause) {
    std::string key(wait_name(static_cast<Wait>(cause)));
    std::ranges::replace_if(
        key, [](char c) { return c == ' ' || c == '-'; }, '_');
    waits[key] = time.wait_us.at(cause);
  }
  return {{"unit", unit_name(time.unit)}, {"busy_us", time.busy_us}, {"wait_us", waits}};
}

Json json_of(const Level& level) {
  return {{"mean", level.mean}, {"peak", level.peak}, {"capacity", level.capacity}};
}

Json json_of(const QueueUse& use) {
  Json object{{"unit", unit_name(use.unit)},
              {"queue", kQueueNames.at(static_cast<std::size_t>(use.queue))},
              {"entries", json_of(use.entries)}};
  if (use.queue == Queue::buffers) object["ring_bytes"] = json_of(use.ring_bytes);
  return object;
}

/// Null if nothing was compared. A number that is not finite is written as null too.
Json json_of(const Deviation& worst) {
  if (worst.value.empty()) return nullptr;
  return {{"ratio", worst.ratio},       {"value", worst.value},  {"step", worst.step},
          {"layer", worst.layer},       {"row", worst.row},      {"column", worst.column},
          {"expected", worst.expected}, {"actual", worst.actual}};
}

Json json_of(const CheckResult& result) {
  return {{"passed", result.passed()},
          {"elements", result.elements},
          {"local", json_of(result.local)},
          {"end_to_end", json_of(result.end_to_end)}};
}

Json json_of(const ShippedFile& file) { return {{"name", file.name}, {"summary", file.summary}}; }

template <class Item>
Json json_list(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json json_of(const Statistics& statistics) {
  return {{"launch_us", statistics.launch_us},
          {"loaded_bytes", statistics.loaded_bytes},
          {"stored_bytes", statistics.stored_bytes},
          {"prefetched_bytes", statistics.prefetched_bytes},
          {"shared_memory_bytes", statistics.shared_memory_bytes},
          {"operators", json_list(statistics.operators)},
          {"units", json_list(statistics.units)},
          {"queues", json_list(statistics.queues)}};
}

class JsonPrinter : public Printer {
 public:
  void simulation(const Job& job, const sim::Result& result) const override {
    Json object = json_of(job);
    object.update(Json{{"machine", job.machine.name},
                       {"calibrated", job.machine.calibrated},
                       {"time_us", result.time_us},
                       {"floor_us", result.floor_us},
                       {"hbm_bytes", result.hbm_bytes}});
    object.update(json_of(result.statistics));
    print(object);
  }

  void run(const Job& job, const RunResult& result) const override {
    Json object = json_of(job);
    object.update(Json{{"backend", result.gpu ? "gpu" : "cpu"},
                       {"seed", job.seed},
                       {"output_hash", result.output_hash},
                       {"time_us", result.time_us}});
    if (const auto& gpu = result.gpu) {
      object.update(Json{{"floor_us", gpu->floor_us},
                         {"device", gpu->device},
                         {"read_bandwidth", gpu->read_bandwidth},
                         {"timed_runs", gpu->timed_runs},
                         {"fastest_us", gpu->fastest_us},
                         {"slowest_us", gpu->slowest_us}});
    }
    if (const auto& traced = result.traced) {
      object.update(Json{{"traced_us", traced->time_us},
                         {"traced_outputs_confirmed", traced->outputs_confirmed}});
      object.update(json_of(traced->statistics));
    }
    if (result.check) object["check"] = json_of(*result.check);
    print(object);
  }

  void compilation(const Job& job, const ProgramSize& size) const override {
    Json uses = Json::object();
    for (const auto& [opcode, count] : size.uses) uses[std::string(info(opcode).mnemonic)] = count;
    Json object = json_of(job);
    object.update(Json{{"groups", job.program().groups.size()},
                       {"instructions", size.instructions},
                       {"opcodes", size.uses.size()},
                       {"compute_opcodes", size.compute_opcodes},
                       {"opcode_counts", uses},
                       {"encoded_bytes", size.encoded_bytes},
                       {"shared_memory_bytes", size.shared_memory_bytes}});
    print(object);
  }

  void verification(const Job& job, const Verification& result) const override {
    Json object = json_of(job);
    object.update(
        Json{{"tiles", result.tiles}, {"cases", result.cases}, {"warnings", result.warnings}});
    print(object);
  }

  void shipped() const override {
    Json object{{"format", kFormat}};
    for (const Shelf& shelf : kShelves) object[shelf.title] = json_list(shipped_files(shelf.kind));
    print(object);
  }
};

}  // namespace

std::unique_ptr<Printer> make_json_printer() { return std::make_unique<JsonPrinter>(); }

}  // namespace vdc::cli
