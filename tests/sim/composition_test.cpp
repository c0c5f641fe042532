// Several programs in one launch: their bits, their safety, and what sharing gains.
#include <algorithm>

#include "composed_cases.hpp"
#include "support/helpers.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/validate.hpp"
#include "vdc/isa/verify.hpp"
#include "vdc/sim/simulate.hpp"

namespace vdc {
namespace {

TEST_CASE("programs together give the bits of each alone on the reference executor") {
  test::check_members_keep_their_bits(make_reference_executor);
}

TEST_CASE("programs together give the bits of each alone in the simulator, whatever the timing") {
  const sim::Machine machine = sim::load_machine();
  std::uint64_t timing = 0;
  test::check_members_keep_their_bits([&](const Program& program, std::uint64_t seed) {
    return sim::make_simulator_executor(program, machine, seed, ++timing);
  });
}

TEST_CASE("programs together are one ordinary program, which fits, verifies and survives as text") {
  for (const test::ComposedCase& entry : test::composed_cases()) {
    for (const Sharing sharing : {Sharing::separate, Sharing::interleaved}) {
      CAPTURE(entry.name);
      const Composed composed = compose("together", entry.members, sharing, entry.machine);
      const Program& program = composed.program;
      check_fits(program, entry.machine);
      const Program again = assemble(disassemble(program), "together.vdc");
      CHECK(program_hash(again) == program_hash(program));
      CHECK(again.tensors == program.tensors);
      const auto proven = [](const Compiled& member) {
        return verify(member.program).warnings.empty();
      };
      CHECK(verify(again).warnings.empty() == std::ranges::all_of(composed.members, proven));
    }
  }
}

TEST_CASE("programs without SMs of their own share equally what the others leave") {
  std::vector<Member> members = test::composed_cases()[2].members;
  members[1].sms = 5;
  const Composed composed = compose("together", members, Sharing::separate, {16});
  CHECK(composed.offsets[1].sm == 5);
  CHECK(composed.offsets[2].sm == 10);
  CHECK(composed.members[2].program.sms == 6);
  testing::check_refused([&] { return compose("together", members, Sharing::separate, {6}); },
                         "need 7 SMs between them, and machine.sms is 6");
}

TEST_CASE("interleaved programs must agree on their ports") {
  std::vector<Member> members = test::composed_cases().front().members;
  members[1].schedule.load_ports = 2;
  testing::check_refused([&] { return compose("together", members, Sharing::interleaved, {7}); },
                         "the same load_ports");
}

TEST_CASE("interleaved programs that leave their load ports open get equally many") {
  std::vector<Member> members = test::composed_cases().front().members;
  for (Member& member : members) member.schedule.store_ports = 2;
  members[0].schedule.l2_lookahead = 0;  // which frees a port, as for a long prompt
  CHECK_NOTHROW((void)verify(compose("together", members, Sharing::interleaved, {7}).program));
}

TEST_CASE("programs multicast where their SMs can pair up, and are refused if told to elsewhere") {
  std::vector<Member> members = test::composed_cases().front().members;
  members[0].schedule.multicast = 2;
  members[0].sms = 4;
  const auto refused = [&](Sharing sharing, int sms, const char* reason) {
    testing::check_refused(
        [&] { return compose("together", members, sharing, {sms}); },
        std::string("'prompt': schedule.multicast cannot be 2, since ") + reason);
  };
  CHECK(has_pairs(compose("together", members, Sharing::separate, {8}).program));
  refused(Sharing::separate, 7, "machine.sms is odd");
  refused(Sharing::interleaved, 8, "it shares its ports");
  std::swap(members[0], members[1]);
  members[0].sms = 3;
  refused(Sharing::separate, 8, "its first SM is odd");
}

}  // namespace
}  // namespace vdc
