// How prompts are cut into launches, and what their programs hold.
#include <set>

#include "chunk_sizes.hpp"
#include "forwarding_executor.hpp"
#include "generator_cases.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/support/error.hpp"

namespace vdc::test {
namespace {

BackEnd reference() {
  return {[](const Program& program) { return make_reference_executor(program, 0); }, {.sms = 3}};
}

TEST_CASE("a prompt of any length takes the fewest launches, little padding and no tiny chunk") {
  BackEnd gpu;
  use_gpu_chunks(gpu);
  const generation::ChunkSizes sizes{gpu.largest_chunk, gpu.chunk_step};
  std::set<int> all_sizes;
  for (int length = 2; length <= 9000; ++length) {
    std::vector<int> chunks;
    int rows = 0;
    while (rows < length) rows += chunks.emplace_back(sizes.next(length - rows));
    all_sizes.insert(chunks.begin(), chunks.end());
    const bool good = std::ssize(chunks) == ceil_div(length, 2048) &&
                      rows - length <= sizes.most_padding() &&
                      (length <= 128 ? rows < length + 16 : rows <= 1.07 * length) &&
                      (chunks.size() == 1 || std::ranges::min(chunks) >= 1024);
    if (!good) FAIL("a prompt of ", length);
  }
  CHECK(all_sizes.size() < 80);
  for (const int size : all_sizes) CHECK(size % 8 == 0);
}

TEST_CASE("a prompt's last launch gives the token that a decode step would, with no such step") {
  for (const double temperature : {0, 1}) {
    for (const int length : {2, 13, 64, 65, 150}) {
      CAPTURE(length);
      const Prompt prompt{counting(length, length), 1, {.temperature = temperature, .seed = 7}};
      Generator own(small_model(), {.positions = 150}, reference());
      Generator sharing(small_model(), {.positions = 150, .chunk = 32}, reference());
      CHECK(alone(own, prompt) == alone(sharing, prompt));
      CHECK(own.costs().decode_steps == 0);
      CHECK(own.costs().launches == ceil_div(length, 64));
    }
  }
}

TEST_CASE("a prompt's logits have the same bits whatever the generator's positions and pages") {
  for (const int chunk : {0, 16, 48}) {
    CAPTURE(chunk);
    const auto logits = [&](int positions, int pages) {
      ServedModel served = small_model();
      served.model.positions = 0;
      BackEnd back_end = reference();
      back_end.machine.sms = 40;  // enough for slices that a short cache cannot fill
      back_end.largest_chunk = 128;
      Generator generator(served, {1, positions, pages, chunk}, back_end);
      return first_logits(generator, counting(290));
    };
    const std::vector<float> expected = logits(300, 0);
    CHECK(logits(300, 90) == expected);
    CHECK(logits(9000, 0) == expected);
  }
}

/// What the executors of prompts hold beside the weights and the cache.
struct Holdings {
  std::int64_t now = 0;
  std::int64_t most = 0;
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();  ///< Of the device.
  int made = 0;
};

class CountedExecutor final : public Forwarding<Executor> {
 public:
  CountedExecutor(std::unique_ptr<Executor> inner, Holdings& holdings, std::int64_t bytes = 0)
      : Forwarding(std::move(inner)), holdings_(&holdings), bytes_(bytes) {
    holdings.most = std::max(holdings.most, holdings.now += bytes);
    ++holdings.made;
  }
  CountedExecutor(const CountedExecutor&) = delete;
  CountedExecutor(CountedExecutor&&) = delete;
  CountedExecutor& operator=(const CountedExecutor&) = delete;
  CountedExecutor& operator=(CountedExecutor&&) = delete;
  ~CountedExecutor() override { holdings_->now -= bytes_; }

  std::unique_ptr<Executor> share(const Program& other,
                                  std::span<const std::string> tensors) override {
    std::int64_t bytes = 0;
    for (const Tensor& tensor : other.tensors) {
      const bool shared = std::ranges::count(tensors, tensor.name) > 0;
      if (!shared) bytes += tensor.shape.bytes();
      if (!tensor.name.ends_with(".weight")) continue;
      CHECK(shared);
      CHECK(tensor.shape == program().tensors[find_tensor(program(), tensor.name)].shape);
    }
    if (holdings_->now + bytes > holdings_->limit) throw DeviceError("too little GPU memory");
    return std::make_unique<CountedExecutor>(inner().share(other, tensors), *holdings_, bytes);
  }

 private:
  Holdings* holdings_;
  std::int64_t bytes_;
};

BackEnd counted(Holdings& holdings, std::int64_t hbm_bytes) {
  BackEnd back_end = reference();
  back_end.machine.hbm_bytes = hbm_bytes;
  back_end.make_executor = [&holdings](const Program& program) {
    return std::make_unique<CountedExecutor>(make_reference_executor(program, 0), holdings);
  };
  return back_end;
}

TEST_CASE("prompts of many sizes share the weights, and their programs keep within the memory") {
  const auto tokens = [](Holdings& holdings, std::int64_t hbm_bytes) {
    Generator generator(small_model(), {.positions = 64}, counted(holdings, hbm_bytes));
    for (int length = 16; length <= 64; length += 4) {
      generator.submit({counting(length)});
      generator.submit({counting(12)});
    }
    return drain(generator);
  };
  constexpr int kSmall = 600'000;
  Holdings ample;
  const auto expected = tokens(ample, 1 << 30);
  REQUIRE(ample.most > kSmall);

  Holdings small;
  CHECK(tokens(small, kSmall) == expected);
  CHECK(small.most <= kSmall / 4);
  CHECK(small.made == ample.made);  // the one that is used again and again has stayed

  Holdings taken_by_others{.limit = kSmall / 4};
  CHECK(tokens(taken_by_others, 1 << 30) == expected);
}

TEST_CASE("where memory is short, a prompt takes smaller chunks") {
  const auto launches = [](std::int64_t hbm_bytes) {
    Holdings holdings;
    BackEnd back_end = counted(holdings, hbm_bytes);
    back_end.largest_chunk = 512;
    Generator generator(small_model(), {.positions = 512}, back_end);
    alone(generator, {counting(512)});
    CHECK(holdings.most < hbm_bytes / 2);
    return generator.costs().launches;
  };
  CHECK(launches(1 << 30) == 1);
  CHECK(launches(800'000) > 1);
}

}  // namespace
}  // namespace vdc::test
