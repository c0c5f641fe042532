// The program writes into files in memory, which unlike pipes never fill up.
#include "vdc/analysis/subprocess.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "vdc/analysis/descriptor.hpp"
#include "vdc/support/error.hpp"

namespace vdc {
namespace {

std::string contents(const Descriptor& file) {
  std::string text(std::max<off_t>(::lseek(file.get(), 0, SEEK_END), 0), '\0');
  text.resize(std::max<ssize_t>(::pread(file.get(), text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace

Finished run_program(Names words, std::string_view hidden) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (hidden.empty() || !std::string_view(*variable).starts_with(hidden))
      variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  const Descriptor output(::memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(::memfd_create("errors", MFD_CLOEXEC));
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int error = ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  if (error == 0) error = ::posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  pid_t process = 0;
  if (error == 0) {
    error = ::posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(),
                           variables.data());
  }
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError(fmt::format("cannot run {}: {}", quote(words.front()),
                                 error == ENOENT ? "it is not on PATH" : std::strerror(error)));
  }

  int status = 0;
  while (::waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, contents(output), contents(errors)};
}

}  // namespace vdc
