// Guards and snapshots of the files that are read.
#include "vdc/support/input_files.hpp"

#include "helpers.hpp"
#include "vdc/support/files.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;
using testing::check_refused;

struct OneFile {
  OneFile() { write_file(file, "first"); }

  testing::ScratchFolder folder;
  fs::path file = folder.path() / "file";
};

TEST_CASE_FIXTURE(OneFile, "a guard keeps an input, whichever is opened first") {
  {
    const FileGuard guard;
    const OutputFile output(file);
    check_refused([&] { return read_text_file(file); }, "overwrite the input 'file'");
  }
  {
    const FileGuard guard;
    (void)read_text_file(file);
    check_refused([&] { write_file(file, "second"); }, "overwrite the input 'file'");
    CHECK(read_text_file(file).text == "first");
    FileGuard::allow_replacing(file);
    write_file(file, "second");
  }
  CHECK(read_text_file(file).text == "second");
  CHECK_NOTHROW(write_file(file, "third"));
}

TEST_CASE_FIXTURE(OneFile, "a guard lets a device be both read and written") {
  const FileGuard guard;
  (void)read_text_file("/dev/null");
  CHECK_NOTHROW(write_file("/dev/null", "gone"));
}

TEST_CASE_FIXTURE(OneFile, "a snapshot gives what a file first held") {
  const FileSnapshot snapshot;
  CHECK(is_file(file));
  (void)read_text_file(file);
  fs::remove(file);
  CHECK(is_file(file));
  CHECK(read_text_file(file).text == "first");
  CHECK(snapshot.taken() == Paths{file});
}

TEST_CASE_FIXTURE(OneFile, "a snapshot notices a change to a file that is too large to keep") {
  fs::resize_file(file, kMaxTextBytes + 1);
  const FileSnapshot snapshot;
  CHECK(note_input(file) == nullptr);
  const std::string digest = snapshot.digest();
  note_input(file);
  CHECK(snapshot.taken().size() == 1);
  fs::last_write_time(file, fs::last_write_time(file) + std::chrono::seconds(1));
  note_input(file);
  CHECK(snapshot.taken().size() == 2);
  CHECK(snapshot.digest() != digest);
}

}  // namespace
}  // namespace vdc
