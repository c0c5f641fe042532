// What a request becomes before it is compiled.
#include "vdc/analysis/job.hpp"

#include <doctest/doctest.h>

namespace vdc::test {
namespace {

TEST_CASE("ranks on one device share its memory, and keep a smaller capacity that is set") {
  const auto capacity = [](const std::string& asked, std::vector<Setting> settings = {}) {
    settings.push_back({"machine.hbm.capacity", asked});
    const JobRequest request{Purpose::run_on_gpu, "mlp", "h100x2", {}, settings};
    return configure(request, [](const std::string&) {}).machine.limits.hbm_bytes;
  };
  CHECK(capacity("1GiB") == std::int64_t{1} << 30);
  CHECK(capacity("1TiB") < std::int64_t{1} << 39);
  CHECK(capacity("1TiB", {{"machine.sms", "16"}}) == capacity("1TiB"));
}

TEST_CASE("the compiler sees a rate that is set, whether or not a machine is named") {
  using Name = std::optional<std::string>;
  for (const Name& machine : {Name(), Name("h200")}) {
    const JobRequest request{
        Purpose::simulate, "mlp", machine, {}, {{"machine.hbm.bandwidth", "1TB/s"}}};
    CHECK(configure(request, [](const std::string&) {}).machine.limits.rates.hbm_bandwidth == 1e12);
  }
}

}  // namespace
}  // namespace vdc::test
