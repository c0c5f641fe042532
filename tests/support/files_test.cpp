// Reading text as people save it, and writing without damage.
#include "vdc/support/files.hpp"
#include "checkout.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "helpers.hpp"
#include "vdc/support/shipped.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using testing::check_refused;

TEST_CASE("encodings and line endings give the same text") {
  for (const std::string_view bytes :
       {"x\xC2\xB5\n"sv, "\xEF\xBB\xBFx\xC2\xB5\r\n"sv, "x\xB5\r"sv, "\xFF\xFEx\0\xB5\0\r\0\n\0"sv,
        "\xFE\xFF\0x\0\xB5\0\n"sv, "x\0\xB5\0\n\0"sv}) {
    CHECK(decode_text(bytes, "f").text == "x\u00B5\n");
  }
  CHECK(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"sv, "f").text == "\U0001F600");
}

TEST_CASE("what is not readable text is refused with its cause") {
  const testing::ScratchFolder folder;
  check_refused([] { return decode_text("ok\n\x01", "f"); }, "f:2: not a text file");
  check_refused([] { return decode_text("\xFF\xFEx"sv, "f"); }, "broken UTF-16");
  check_refused([&] { return read_text_file(folder.path() / "none"); }, "No such file");
  check_refused([&] { return read_text_file(folder.path()); }, "Is a directory");
  write_file(folder.path() / "empty", "\n");
  check_refused(
      [&] { return read_file_or_shipped(ShippedKind::schedule, folder.path() / "empty"); },
      "is empty");
  write_file(folder.path() / "long", std::string(1025, 'x'));
  check_refused([&] { return read_text_file(folder.path() / "long", 1024); }, "limit of 1KiB");
}

TEST_CASE("an output keeps its old contents until the new ones are whole") {
  const testing::ScratchFolder folder;
  const fs::path path = folder.path() / "out";
  write_file(path, "old");
  {
    OutputFile abandoned(path);
    abandoned.stream() << "half" << std::flush;
    CHECK(read_text_file(path).text == "old");
  }
  CHECK(read_text_file(path).text == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
  check_refused([&] { write_file(folder.path() / "none/out", ""); }, "No such file");
  check_refused([&] { write_file(folder.path(), ""); }, "Is a directory");
}

TEST_CASE("a process that is killed while it writes leaves the old output, and nothing else") {
  const testing::ScratchFolder folder;
  const fs::path path = folder.path() / "out";
  write_file(path, "old");
  const pid_t writer = fork();
  if (writer == 0) {
    OutputFile file(path);
    file.stream() << "half" << std::flush;
    std::raise(SIGKILL);
  }
  int status = 0;
  REQUIRE(waitpid(writer, &status, 0) == writer);
  CHECK(WIFSIGNALED(status));
  CHECK(read_text_file(path).text == "old");

  const int unnamed = open(folder.path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR);
  const bool drafts_need_names = unnamed < 0 || close(unnamed) != 0;
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == (drafts_need_names ? 2 : 1));
}

TEST_CASE("replacing an output keeps its links and its permissions") {
  const testing::ScratchFolder folder;
  const fs::path path = folder.path() / "out";
  constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  write_file(path, "old");
  fs::permissions(path, kPrivate);
  fs::create_symlink("out", folder.path() / "link");
  write_file(folder.path() / "link", "new");
  CHECK(read_text_file(path).text == "new");
  CHECK(fs::status(path).permissions() == kPrivate);
}

TEST_CASE("a shipped name gives the file in the source tree") {
  const std::string source = read_text_file(test::source_path("workloads/mlp.yaml")).text;
  for (const char* name : {"mlp", "MLP", "mlp.yaml"}) {
    CHECK(read_file_or_shipped(ShippedKind::workload, name).text == source);
  }
  check_refused([] { return read_file_or_shipped(ShippedKind::workload, "qwen3-8"); },
                "did you mean 'qwen3-8b'");
}

}  // namespace
}  // namespace vdc
