// Sequences that outgrow their window.
#include "generator_cases.hpp"
#include "vdc/isa/reference.hpp"

namespace vdc::test {
namespace {

TEST_CASE("under a window a sequence reuses its pages, and gets the same tokens") {
  check_window_reuses_pages(
      {[](const Program& program) { return make_reference_executor(program, 0); }, {.sms = 5}});
}

}  // namespace
}  // namespace vdc::test
