// Finds a program's kernel in this process or on disk, or else builds it.
#include "vdc/gpu/kernel.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "kernel_cache.hpp"
#include "nvrtc.hpp"
#include "vdc/support/hash.hpp"

namespace vdc::gpu {
namespace {

std::string key_of(const SourceFiles& files) {
  Hash hash;
  const auto add = [&](const std::string& text) {
    hash.add(std::as_bytes(std::span(text.c_str(), text.size() + 1)));
  };
  add(compiler_identity());
  for (const auto& [name, text] : files) {
    add(name);
    add(text);
  }
  return hash.hex();
}

/// Whoever holds its mutex builds the kernel, and other threads wait for that.
struct Slot {
  std::mutex mutex;
  std::shared_ptr<const Kernel> kernel;
};

Slot& slot_of(const std::string& key) {
  static std::mutex mutex;
  static std::map<std::string, Slot> slots;
  const std::scoped_lock lock(mutex);
  return slots[key];
}

}  // namespace

std::shared_ptr<const Kernel> build_kernel(const Program& program, Build build,
                                           const Notify& notify) {
  const Routines routines(program);
  const SourceFiles files = kernel_source(program, routines, build);
  const std::string key = key_of(files);
  Slot& slot = slot_of(key);
  const std::scoped_lock lock(slot.mutex);
  if (slot.kernel) return slot.kernel;

  const KernelCache cache(KernelCache::usual_folder());
  std::optional<Kernel> kernel = cache.find(key);
  if (!kernel) {
    if (notify) {
      notify(fmt::format("building a kernel of {} routines, which later runs will reuse",
                         routines.all().size()));
    }
    cache.keep(key, kernel.emplace(compile_kernel(files)));
  }
  return slot.kernel = std::make_shared<const Kernel>(*std::move(kernel));
}

}  // namespace vdc::gpu
