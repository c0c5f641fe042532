// What each of an operator's keys does to the program, and which choices are refused.
#include <map>
#include <set>

#include "support/helpers.hpp"
#include "vdc/compiler/compile.hpp"
#include "vdc/compiler/schedule_file.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/workloads/workload.hpp"

namespace vdc {
namespace {

using testing::check_refused;
using Numbers = std::set<int>;

/// A shipped workload, compiled for 132 SMs under these `ops`.
class Scheduled {
 public:
  explicit Scheduled(const std::string& ops, const std::string& workload = "mlp")
      : compiled_(compile(load_workload(find_workload(workload)).graph,
                          read_schedule(parse_yaml({"s.yaml", "ops: {" + ops + "}"})), {})) {}

  [[nodiscard]] const Program& program() const { return compiled_.program; }

  [[nodiscard]] OperatorSchedule chosen(const std::string& name) const {
    return std::ranges::find(compiled_.schedule.ops, name, &OperatorRule::pattern)->choices;
  }

  /// An SM's loads or stores of one tensor, or with no name of all.
  template <class Op>
  [[nodiscard]] std::vector<Op> transfers(int sm, const std::string& tensor = "") const {
    const Opcode opcode = Instruction::from(Op{}).opcode;
    std::vector<Op> found;
    if (program().group_of(sm) == nullptr) return found;
    for (const Instruction& instruction : program().group_of(sm)->memory.instructions) {
      if (instruction.opcode != opcode) continue;
      const auto& op = instruction.as<Op>();
      if (tensor.empty() || name(op.tensor) == tensor) found.push_back(op);
    }
    return found;
  }

  /// The SMs that store a tensor.
  [[nodiscard]] Numbers writers(const std::string& tensor) const {
    Numbers sms;
    for (int sm = 0; sm < program().sms; ++sm) {
      if (!transfers<op::Store>(sm, tensor).empty()) sms.insert(sm);
    }
    return sms;
  }

  [[nodiscard]] Names stored_in_order(int sm) const {
    Names names;
    for (const op::Store& store : transfers<op::Store>(sm)) names.push_back(name(store.tensor));
    return names;
  }

  [[nodiscard]] const Counter& awaited(int sm, const std::string& tensor) const {
    return program().counters.at(transfers<op::Load>(sm, tensor).at(0).wait.id);
  }

 private:
  [[nodiscard]] const std::string& name(Operand tensor) const {
    return program().tensors[tensor.id].name;
  }

  Compiled compiled_;
};

TEST_CASE("an operator runs on the SMs that it names, and is stored if its user has others") {
  const Scheduled mlp("gate: {sms: 0-1}, up: {sms: '5,7'}, h: {sms: 130-131}");
  CHECK(mlp.writers("gate") == Numbers{0, 1});
  CHECK(mlp.writers("up") == Numbers{5, 7});
  CHECK(mlp.writers("h") == Numbers{130, 131});
  CHECK(mlp.writers("y").size() == 128);
}

TEST_CASE("a light operator follows a product to its SMs, but not the reverse") {
  const Scheduled follows("gate: {sms: 2-3}");
  CHECK(follows.writers("gate").empty());
  CHECK(follows.writers("h") == Numbers{2, 3});
  CHECK(Scheduled("h: {sms: 2-3}").writers("gate").size() == 64);
  CHECK(Scheduled("h: {sms: 2-3}, '[gu]*': {fuse: true}").writers("gate").empty());
}

TEST_CASE("a name overrides a pattern, and a pattern's key passes over other kinds of operator") {
  const Scheduled mlp("y: {split: rows, wait: tensor}, '*': {split: k, parts: 2, wait: tile}");
  CHECK(mlp.chosen("gate").parts == 2);
  CHECK(mlp.chosen("h").wait == WaitFor::tile);
  CHECK(!mlp.chosen("h").split);
  CHECK(!mlp.chosen("y").parts);
  CHECK(mlp.chosen("y").wait == WaitFor::tensor);
}

TEST_CASE("a split by k reads each weight once, and sums its parts without adding stores") {
  const Scheduled mlp("y: {split: k, parts: 3, block: 128}");
  std::map<int, int> rows_by_first_column;
  for (int sm = 0; sm < 132; ++sm) {
    CHECK(mlp.transfers<op::Accumulate>(sm).empty());
    for (const op::Load& load : mlp.transfers<op::Load>(sm, "w_down")) {
      CHECK(load.columns.value == 4096);
      CHECK(load.rows.value == 128);
      rows_by_first_column[load.column.value] += load.rows.value;
    }
  }
  CHECK(rows_by_first_column == std::map<int, int>{{0, 4096}, {4096, 4096}, {8192, 4096}});
  CHECK(verify(mlp.program()).warnings.empty());
}

TEST_CASE("attention is split by head, or by slice too") {
  const std::string workload = "attention-projection";
  CHECK(Scheduled("attention: {split: head}", workload).writers("attention").size() == 8);
  CHECK(Scheduled("attention: {parts: 5}", workload).writers("attention.partials").size() == 40);
  CHECK(Scheduled("attention: {sms: 0-31}", workload).chosen("attention").parts == 4);
}

TEST_CASE("lower orders run first, and equal ones take turns") {
  const auto first_stores = [](const std::string& orders) {
    Names names =
        Scheduled("'[gu]*': {fuse: false, sms: 0-127, block: 48}, " + orders).stored_in_order(0);
    names.resize(4);
    return names;
  };
  CHECK(first_stores("") == Names{"gate", "gate", "up", "up"});
  CHECK(first_stores("gate: {order: 9}") == Names{"up", "up", "gate", "gate"});
  CHECK(first_stores("up: {order: 0}") == Names{"gate", "up", "gate", "up"});
}

TEST_CASE("weights come through the port and in the tiles that their operator names") {
  const Scheduled mlp("y: {port: 3, tile_bytes: 4KiB, block: 32}");
  const op::Load load = mlp.transfers<op::Load>(0, "w_down").at(0);
  CHECK(load.port.id == 3);
  CHECK(load.tile.value == 4096 / (32 * 2));
  CHECK(mlp.transfers<op::Load>(0, "w_up").at(0).port.id == 0);
  const std::vector<LoadPortCapacity>& ports = mlp.program().groups[0].capacities.load_ports;
  CHECK(ports[3].ring_bytes > 64 << 10);
}

TEST_CASE("a load waits for the whole tensor, or each tile for the stores that it reads") {
  // 128 SMs store 96 columns of h each, and y takes it in 6 chunks of 2,048.
  const std::string blocks = "h: {block: 96}, y: {block: 32, tile_bytes: 16KiB, wait: ";
  const Counter whole = Scheduled(blocks + "tensor}").awaited(0, "h");
  CHECK(whole.count == 1);
  CHECK(whole.signals == 128);

  const Scheduled tiled(blocks + "tile}");
  CHECK(tiled.awaited(0, "h").count == 6);
  CHECK(tiled.awaited(0, "h").signals == 22);
  CHECK(tiled.transfers<op::Load>(0, "h").at(0).wait_step.value == 1);
  CHECK(verify(tiled.program()).warnings.empty());
}

TEST_CASE("an impossible schedule is refused with its place and the reason") {
  const auto refused = [](const std::string& ops, std::string_view reason,
                          const std::string& workload = "mlp") {
    CAPTURE(ops);
    check_refused([&] { return Scheduled(ops, workload); }, reason);
  };
  refused("gat: {}", "s.yaml:1: ops.gat: this matches nothing in 'mlp'");
  refused("gat: {}", "did you mean 'gate'?");
  refused("'z*': {wait: tile}", "matches nothing");
  refused("y: {sms: 100-132}", "machine.sms is 132");
  refused("y: {sms: [0-3, 3]}", "SM 3 is named twice");
  refused("h: {split: k}", "only for linear operators");
  refused("y: {split: head}", "only for attention operators");
  refused("h: {tile_bytes: 4KiB}", "only for experts and linear operators");
  refused("y: {split: rows, parts: 2}", "a split by rows has no parts");
  refused("y: {parts: 769}", "a depth of 12288 cannot be cut into 769 parts");
  refused("y: {block: 12}", "a multiple of 8 rows");
  refused("y: {block: 512}", "up to 256");
  refused("y: {tile_bytes: 1MiB}", "does not fit in shared memory");
  refused("y: {fuse: true}", "s.yaml:1: ops.y: impossible `fuse` for 'y': it is an output");
  refused("h: {fuse: true}", "it fuses only into one add");
  refused("up: {fuse: true, sms: 0}, h: {sms: 1}", "it and 'h' differ in `sms`");
  refused("h: {order: 2}, y: {order: 1}", "'y' needs its result");
  refused("mlp_norm: {block: 512}", "expected all 2048 columns", "qwen3-1.7b");
  refused("mlp_norm: {fuse: true}, up: {split: k}", "split by k", "qwen3-1.7b");
  refused("mlp_add: {fuse: true}", "out of a layer", "qwen3-1.7b");
}

}  // namespace
}  // namespace vdc
