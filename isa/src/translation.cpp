// Finds the exact instructions, joins them into runs, and counts the code that those need.
#include "vdc/isa/translation.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

#include "vdc/isa/compute_rules.hpp"
#include "vdc/isa/geometry.hpp"
#include "vdc/isa/opcode_info.hpp"

namespace vdc {
namespace {

/// Wide work gains nothing by constants, and would take long to build for every size.
bool is_narrow(const Instruction& instruction) {
  if (instruction.opcode == Opcode::matmul) {
    const Operand x = instruction.as<op::Matmul>().x;
    return built_tokens(rules::streamed_type(x), x.bound().rows()) <= kMostNarrowTokens;
  }
  if (instruction.opcode != Opcode::attend) return true;
  const auto& attend = instruction.as<op::Attend>();
  const int head_dim = attend.head_dim.value;
  if (attend.head_dim.reg != Register::zero || !rules::valid_head(head_dim)) return false;
  const TileBound q = attend.q.bound();
  const int queries = std::min(q.rows() * (q.columns() / head_dim), rules::most_queries(head_dim));
  return queries > 0 && queries <= kMostNarrowQueries;
}

/// The first buffer decides an instruction's sizes, and for a product the first two.
bool can_be_exact(const Instruction& instruction) {
  const OpcodeInfo& info = opcode_info(instruction.opcode);
  if (!info.computes()) return false;
  int needed = instruction.opcode == Opcode::matmul ? 2 : 1;
  for (std::size_t slot = 0; slot < info.operands.size() && needed > 0; ++slot) {
    const Operand operand = instruction.operands[slot];
    if (info.operands[slot].type != OperandType::buffer || !operand.given()) continue;
    if (!operand.bound().exact()) return false;
    --needed;
  }
  return needed == 0 && is_narrow(instruction);
}

bool can_be_direct(const Instruction& instruction) {
  const Operand out = instruction.operands[0];
  return out.kind == Operand::Kind::store_port && is_real(out.result_type()) &&
         instruction.opcode != Opcode::attend_heads && instruction.opcode != Opcode::delta &&
         !is_extension(instruction.opcode);
}

using Key = std::vector<std::uint64_t>;

/// Adds what an exact instruction's code depends on.
void add_to(Key& key, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  key.push_back(static_cast<std::uint64_t>(opcode));
  for (std::size_t slot = 0; const OperandInfo& info : opcode_info(opcode).operands) {
    const Operand operand = instruction.operands[slot++];
    const bool is_size = info.name == "depth" || info.name == "head_dim";
    if (is_size || (info.type != OperandType::number && info.type != OperandType::real)) {
      key.push_back(std::bit_cast<std::uint64_t>(operand));
    }
  }
}

/// An instruction that writes a local buffer goes on to the next, unless a jump leads there.
std::vector<TranslatedInstruction> translate(const std::vector<Instruction>& stream) {
  std::vector<bool> is_target(stream.size());
  for (const Instruction& instruction : stream) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::label) is_target[operand.value] = true;
    }
  }
  std::vector<TranslatedInstruction> all(stream.size());
  for (std::size_t pc = 0, first = 0; pc < stream.size(); ++pc) {
    TranslatedInstruction& own = all[pc];
    own.exact = can_be_exact(stream[pc]);
    own.direct = own.exact && can_be_direct(stream[pc]);
    own.follows = own.exact && pc > 0 && all[pc - 1].exact && !is_target[pc] &&
                  stream[pc - 1].operands[0].kind == Operand::Kind::local &&
                  pc - first < Translation::kLongestRun;
    if (!own.follows) first = pc;
  }
  return all;
}

}  // namespace

Translation::Translation(const Program& program) {
  std::map<Key, int> first_codes;  // of each run
  int codes = 0;
  for (const Group& group : program.groups) {
    const std::vector<Instruction>& stream = group.compute.instructions;
    std::vector<TranslatedInstruction>& all = groups_.emplace_back(translate(stream));
    for (std::size_t first = 0, end = 1; first < all.size(); first = end++) {
      if (!all[first].exact) continue;
      while (end < all.size() && all[end].follows) ++end;
      Key key;
      for (std::size_t pc = first; pc < end; ++pc) add_to(key, stream[pc]);
      int code = first_codes.try_emplace(std::move(key), codes).first->second;
      for (std::size_t pc = first; pc < end; ++pc) all[pc].code = code++;
      codes = std::max(codes, code);
    }
  }
  for (std::vector<TranslatedInstruction>& all : groups_) {
    if (codes > kMostExact) std::ranges::fill(all, TranslatedInstruction{});
    has_direct_ = has_direct_ || std::ranges::any_of(all, &TranslatedInstruction::direct);
  }
}

}  // namespace vdc
