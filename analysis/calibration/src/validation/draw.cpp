// Random cases, from all over the range for which the simulator claims to hold.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "validation/suite_file.hpp"
#include "vdc/support/error.hpp"

namespace vdc::validation {
namespace {

constexpr const char* kWorkloadsKey = "workloads:\n";

/// The lines that one case adds to `workloads` and to `cases`.
struct Drawn {
  std::string workload;
  std::string entry;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  Drawn draw(int number) {
    settings_.clear();
    const std::string name =
        fmt::format("{}-{}", pick({"product", "mlp", "attention", "model", "model"}), number);
    const std::string workload = name.starts_with("product") ? product()
                                 : name.starts_with("mlp")   ? mlp()
                                 : name.starts_with("model") ? model()
                                                             : attention();
    machine();
    schedule();
    return {fmt::format("  {}: {}\n", name, workload),
            fmt::format("  - {{workload: {}, set: {{{}}}}}\n", name, fmt::join(settings_, ", "))};
  }

 private:
  // The generator is used raw, as the distributions differ between libraries.
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return std::data(values)[between(0, static_cast<int>(values.size()) - 1)];
  }
  template <class Value>
  void set(std::string_view key, const Value& value) {
    settings_.push_back(fmt::format("{}: {}", key, value));
  }
  template <class Value>
  void sometimes(int one_in, std::string_view key, std::initializer_list<Value> values) {
    if (between(1, one_in) == 1) set(key, pick(values));
  }

  void batch() { set("workload.batch", pick({1, 1, 1, 2, 3, 6, 8, 12, 20, 32})); }

  std::string product() {
    const int tokens = pick({1, 1, 2, 5, 16, 32, 96, 256, 1024});
    const int outputs = 128 * between(4, tokens > 32 ? 48 : 200);
    const int depth = 128 * between(4, 64);
    return fmt::format(
        "{{tensors: {{x: {{shape: [{0}, {2}]}}, w: {{shape: [{1}, {2}]}}}}, "
        "ops: [{{out: y, op: linear, in: [x, w]}}], outputs: [y]}}",
        tokens, outputs, depth);
  }

  std::string mlp() {
    batch();
    const int hidden = 256 * between(4, 24);
    return fmt::format(
        "{{tensors: {{x: {{shape: [1, {0}]}}, a: {{shape: [{1}, {0}]}}, b: {{shape: [{1}, {0}]}}, "
        "c: {{shape: [{0}, {1}]}}}}, "
        "ops: [{{out: gate, op: linear, in: [x, a]}}, {{out: up, op: linear, in: [x, b]}}, "
        "{{out: h, op: silu_mul, in: [gate, up]}}, {{out: y, op: linear, in: [h, c]}}], outputs: "
        "[y]}}",
        hidden, hidden / 2 * between(4, 8));
  }

  std::string attention() {
    batch();
    set("workload.context", between(100, 6000));
    const int head_dim = pick({64, 128, 128});
    const int keys = head_dim * pick({2, 4, 8});
    const int queries = keys * pick({1, 2, 4, 7});
    return fmt::format(
        "{{tensors: {{q: {{shape: [1, {0}]}}, k: {{shape: [1, {1}]}}, v: {{shape: [1, {1}]}}, w: "
        "{{shape: [{0}, {0}]}}}}, "
        "ops: [{{out: a, op: attention, in: [q, k, v], head_dim: {2}}}, {{out: y, op: linear, in: "
        "[a, w]}}], outputs: [y]}}",
        queries, keys, head_dim);
  }

  std::string model() {
    batch();
    set("workload.context", between(100, 4000));
    const char* architecture = pick({"llama", "qwen2", "qwen3"});
    const int head_dim = pick({64, 128, 128});
    const int key_heads = pick({4, 8});
    const int heads = key_heads * pick({2, 3, 4, 5});
    const int intermediate = heads * head_dim / 2 * between(5, 8);
    const int layers = between(2, 5);
    return fmt::format(
        "{{architecture: {}, layers: {}, hidden: {}, intermediate: {}, heads: {}, kv_heads: {}, "
        "vocabulary: {}}}",
        architecture, layers, heads * head_dim, intermediate, heads, key_heads,
        between(8000, 50000));
  }

  void machine() {
    if (between(1, 3) == 1) set("machine.sms", between(16, 131));
    if (between(1, 4) == 1) set("machine.shared_memory", fmt::format("{}KiB", between(64, 200)));
  }

  void schedule() {
    sometimes(4, "schedule.in_flight", {"1B", "16KiB", "64KiB", "96KiB", "192KiB"});
    sometimes(4, "schedule.l2_lookahead", {"0", "0", "64KiB", "256KiB"});
    sometimes(5, "schedule.queue_depth", {1, 2, 3, 4, 32});
    sometimes(6, "schedule.tile_bytes", {"4KiB", "8KiB", "16KiB", "32KiB"});
    sometimes(8, "schedule.load_ports", {1, 2, 3});
    sometimes(8, "schedule.prefetch", {false});
  }

  std::mt19937_64 random_;
  Names settings_;
};

bool suits(const Drawn& drawn, const sim::Machine& machine) {
  const Suite alone =
      read_cases("", {"drawn", kWorkloadsKey + drawn.workload + "cases:\n" + drawn.entry}, {});
  try {
    const MachineLimits used = make_job(alone.cases.front(), machine).machine.limits;
    return used.sms <= machine.limits.sms && used.shared_memory <= machine.limits.shared_memory;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Suite draw_suite(int cases, std::uint64_t seed, const std::string& machine) {
  constexpr int kMostCases = 1000;
  if (cases > kMostCases)
    throw InputError(fmt::format("at most {} cases can be drawn", kMostCases));
  const sim::Machine largest = sim::load_machine(machine);
  YamlNode head = YamlNode::mapping();
  head.set("format", YamlNode::plain("1"));
  head.set("machine", YamlNode::string(machine));
  std::string workloads = kWorkloadsKey;
  std::string entries = "cases:\n";
  Dice dice(seed);
  constexpr int kMostMisses = 1000;
  for (int number = 1, misses = 0; number <= cases;) {
    if (misses++ == kMostMisses)
      throw InputError("no drawn case fits the machine " + quote(machine));
    const Drawn drawn = dice.draw(number);
    if (!suits(drawn, largest)) continue;
    workloads += drawn.workload;
    entries += drawn.entry;
    ++number;
    misses = 0;
  }
  const std::string text = fmt::format("# vdc validate --draw {} --seed {}\n{}{}{}", cases, seed,
                                       format_yaml(head), workloads, entries);
  return read_cases(fmt::format("{} cases of seed {}", cases, seed), {"cases.yaml", text}, {});
}

}  // namespace vdc::validation
