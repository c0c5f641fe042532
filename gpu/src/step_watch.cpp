// Polls the words that the kernel writes into the host's memory.
#include "step_watch.hpp"

#include <atomic>
#include <thread>
#include <utility>

namespace vdc::gpu {

StepWatch::StepWatch() {
  void* words = nullptr;
  check(cudaHostAlloc(&words, sizeof(HostWords), cudaHostAllocMapped), "mapping the host's memory");
  words_.reset(static_cast<HostWords*>(words));
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  stream_.reset(stream);
}

HostWords* StepWatch::reset() {
  *words_ = {};
  reported_ = 0;
  thrown_ = nullptr;
  return words_.get();  // with unified addressing, the device knows it by the same address
}

void StepWatch::follow(const std::function<bool(int)>& ended) {
  following_ = true;
  // Whoever waits for the kernel next hears of an error.
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
    if (thrown_ || reported_ == std::atomic_ref(words_->verdict).load() / 2) {
      std::this_thread::yield();  // even the shortest sleep would delay the next launch
      continue;
    }
    bool wanted = false;
    try {
      wanted = ended(reported_++);
    } catch (...) {
      thrown_ = std::current_exception();
    }
    if (!wanted) std::atomic_ref(words_->stop) = 1;
  }
  following_ = false;
}

int StepWatch::steps_run(int steps) const {
  const bool stopped = words_->verdict > 0 && words_->verdict % 2 == 0;
  return stopped ? words_->verdict / 2 : steps;
}

void StepWatch::finish(int steps_run, const std::function<bool(int)>& ended) {
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  while (reported_ < steps_run) ended(reported_++);
}

void StepWatch::read(const std::byte* from, std::span<std::byte> out) const {
  check(cudaMemcpyAsync(out.data(), from, out.size(), cudaMemcpyDefault, stream_.get()),
        "returning data");
  check(cudaStreamSynchronize(stream_.get()), "returning data");
}

}  // namespace vdc::gpu
