// The hashes of the sources, as the build finds them, on a small tree.
#include "checkout.hpp"
#include "support/helpers.hpp"
#include "vdc/analysis/subprocess.hpp"
#include "vdc/support/files.hpp"

namespace vdc::test {
namespace {

struct Hashes {
  std::string build;
  std::string kernel;
};

/// Of a tree in a new folder each time, with a line added to the file `changed`.
Hashes hashes_with(const std::string& changed) {
  const testing::ScratchFolder folder;
  std::string list;
  for (const auto& [name, text] : std::initializer_list<std::pair<std::string, std::string>>{
           {"gpu/src/kernel/unit.cuh", "#include \"vdc/isa/direct.hpp\"\n"},
           {"isa/include/vdc/isa/direct.hpp", "#include \"vdc/isa/indirect.hpp\"\n"},
           {"isa/include/vdc/isa/indirect.hpp", ""},
           {"isa/include/vdc/isa/unused.hpp", ""},
           {"sim/src/chip.cpp", ""}}) {
    create_directories((folder.path() / name).parent_path());
    write_file(folder.path() / name, name == changed ? text + "int more;\n" : text);
    list += (list.empty() ? "" : ";") + name;
  }
  const std::string root = folder.path();
  write_file(root + "/list", list);
  const Finished cmake = run_program({"cmake", "-DROOT=" + root, "-DSOURCES=" + root + "/list",
                                      "-DOUTPUT=" + root + "/out", "-P",
                                      source_path("analysis/base/src/hash_sources.cmake")});
  REQUIRE_MESSAGE(cmake.succeeded, cmake.errors);
  const std::string text = read_text_file(root + "/out").text;
  const auto line = [&](const char* name) {
    const std::size_t start = text.find(name);
    return text.substr(start, text.find('\n', start) - start);
  };
  return {line("kBuildHash"), line("kKernelHash")};
}

TEST_CASE("the build's hash follows every source, the kernel's its own, and neither the folder") {
  const Hashes plain = hashes_with("");
  CHECK(hashes_with("").build == plain.build);
  for (const char* name : {"sim/src/chip.cpp", "isa/include/vdc/isa/unused.hpp"}) {
    const Hashes changed = hashes_with(name);
    CHECK(changed.build != plain.build);
    CHECK(changed.kernel == plain.kernel);
  }
  for (const char* name : {"gpu/src/kernel/unit.cuh", "isa/include/vdc/isa/indirect.hpp"}) {
    CHECK(hashes_with(name).kernel != plain.kernel);
  }
}

}  // namespace
}  // namespace vdc::test
