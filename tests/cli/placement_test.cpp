// Tensors in host memory, as a user meets them.
#include <doctest/doctest.h>

#include "terminal.hpp"

namespace vdc::test {
namespace {

TEST_CASE_FIXTURE(Terminal,
                  "a user's weight gives the same results whole, cut, and beside another program") {
  const auto make_weight = [&](const std::string& name, const std::string& file) {
    write("maker.yaml", "tensors: {a: {shape: [96, 200]}}\nops: [{out: " + name +
                            ", op: gelu, in: [a]}]\noutputs: [" + name + "]");
    (void)output({"run", "maker.yaml", "--backend", "cpu", "--outputs", file});
  };
  make_weight("w_down", "own.safetensors");
  make_weight("second/w_down", "pair.safetensors");
  write("pair.yaml", "programs: {first: {workload: tiny}, second: {workload: small.yaml}}");

  const Words run{"run", "--backend", "cpu", "--check"};
  const Words own{"small.yaml", "--inputs", "own.safetensors", "--random-rest"};
  const Words halved{"--set", "schedule.host_share=0.5"};
  const Json whole = json(run + own).at("output_hash");
  CHECK(json(run + Words{"small.yaml"}).at("output_hash") != whole);
  CHECK(json(run + own + halved).at("output_hash") == whole);
  const Json pair =
      json(run + Words{"pair.yaml", "--inputs", "pair.safetensors", "--random-rest"} + halved);
  CHECK(pair.at("programs").at(1).at("output_hash") == whole);
}

#if VDC_WITH_SIM

TEST_CASE_FIXTURE(Terminal, "a result that rests on a host link that was never measured says so") {
  const Words unmeasured{"sim", "small.yaml", "--set", "machine.host.calibrated=false"};
  const Words to_host{"--set", "schedule.placement.w_up=host"};
  const Words placed = unmeasured + to_host;
  CHECK(json(unmeasured).at("calibrated") == true);
  CHECK(json(placed).at("calibrated") == false);
  CHECK(json(placed).at("host_bytes") == 200 * 96 * 2);
  CHECK(contains(output(placed), "(uncalibrated)"));
  CHECK(json(Words{"sim", "small.yaml"} + to_host).at("calibrated") == true);
}

TEST_CASE_FIXTURE(Terminal, "a simulation warns of a program that no spilling makes fit") {
  const auto warns = [&](const std::string& capacity) {
    return contains(vdc({"sim", "tiny", "--set", "machine.hbm.capacity=" + capacity}).err,
                    "no such GPU");
  };
  CHECK(warns("1KiB"));
  CHECK(!warns("1GiB"));
}

TEST_CASE_FIXTURE(Terminal, "tuning keeps a schedule's placement, and takes its floor") {
  write("placed.yaml", "placement: {w_up: host}");
  const Words placed{"small.yaml", "--schedule", "placed.yaml"};
  const Json tuned = json(Words{"tune", "--budget", "4", "-o", "tuned.yaml"} + placed);
  CHECK(tuned.at("floor_us") == json(Words{"sim"} + placed).at("floor_us"));
  CHECK(contains(read("tuned.yaml"), "w_up: host"));
}

TEST_CASE_FIXTURE(Terminal, "pages behind a window take no memory, and change no value") {
  write("window.yaml",
        "{architecture: mistral, layers: 2, hidden: 64, intermediate: 4096, heads: 1,"
        " vocabulary: 64, window: 128}");
  // The whole contexts would take 6 MB, and so push some of the 3 MB of weights to the host.
  const Words small{"--set", "machine.sms=4", "--set", "machine.hbm.capacity=8MiB"};
  const auto simulated = [&](const char* context) {
    return json(Words{"sim", "window.yaml", "--batch", "3", "--context", context} + small);
  };
  const Json longer = simulated("4096");
  CHECK(longer.at("host_bytes") == 0);
  CHECK(longer.at("time_us").get<double>() ==
        doctest::Approx(simulated("128").at("time_us").get<double>()).epsilon(0.02));
  CHECK(longer.at("fits") == true);

  const Words ragged = Words{"window.yaml", "--context", "1000,50,447", "--steps", "3"} + small;
  CHECK(json(Words{"run", "--backend", "cpu", "--check"} + ragged).at("check").at("passed") ==
        true);
  (void)output(Words{"compile", "-o", "window.vdc"} + ragged);
  CHECK(contains(read("window.vdc"), "role=pages(128)"));
  CHECK(vdc({"check", "window.vdc"}).exit_code == 0);
}

#endif

}  // namespace
}  // namespace vdc::test
