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

/// Whether the slot has its kernel now, or another thread is seeing to that.
bool is_provided(Slot& slot, const KernelCache& cache, const std::string& key) {
  const std::unique_lock lock(slot.mutex, std::try_to_lock);
  if (!lock || slot.kernel) return true;
  std::optional<Kernel> found = cache.find(key);
  if (found) slot.kernel = std::make_shared<const Kernel>(*std::move(found));
  return slot.kernel != nullptr;
}

}  // namespace

std::future<std::shared_ptr<const Kernel>> start_building(const Program& program, Build build,
                                                          const Notify& notify) {
  const Routines routines(program);
  SourceFiles files = kernel_source(program, routines, build);
  const std::string key = key_of(files);
  const KernelCache cache(KernelCache::usual_folder());
  Slot& slot = slot_of(key);
  const bool provided = is_provided(slot, cache, key);
  if (!provided && notify) {
    notify(fmt::format("building a kernel of {} routines, which later runs will reuse",
                       routines.all().size()));
  }
  return std::async(provided ? std::launch::deferred : std::launch::async,
                    [&slot, cache, key, files = std::move(files)] {
                      const std::scoped_lock lock(slot.mutex);
                      if (!slot.kernel) {
                        slot.kernel = std::make_shared<const Kernel>(compile_kernel(files));
                        cache.keep(key, *slot.kernel);
                      }
                      return slot.kernel;
                    });
}

std::shared_ptr<const Kernel> build_kernel(const Program& program, Build build,
                                           const Notify& notify) {
  return start_building(program, build, notify).get();
}

}  // namespace vdc::gpu
