// `vdc compile`: writes a program as assembly.
#include <fmt/format.h>

#include "command.hpp"
#include "job_options.hpp"
#include "print.hpp"
#include "summaries.hpp"
#include "vdc/analysis/back_ends.hpp"
#include "vdc/analysis/prefill.hpp"
#include "vdc/analysis/results.hpp"
#include "vdc/isa/assembly.hpp"
#include "vdc/support/files.hpp"

namespace vdc::cli {
namespace {

constexpr std::string_view kExamples = R"(  vdc compile mlp --set machine.sms=4 | less
  vdc compile qwen3-8b -o qwen.vdc && vdc sim qwen.vdc
  vdc compile qwen3-8b --json
  vdc compile qwen3-8b --kernel qwen.cubin && nvdisasm qwen.cubin | less
)";

void print_summary(const Job& job, const ProgramSize& size) {
  Table facts = begin_summary(job, "compiled");
  facts.add({"instructions", fmt::format("{} in {}, {} encoded", size.instructions,
                                         counted(std::ssize(job.program().groups), "group"),
                                         bytes(size.encoded_bytes))});
  facts.add(
      {"opcodes", fmt::format("{}, {} of them compute", size.uses.size(), size.compute_opcodes)});
  facts.add({"shared memory", bytes(size.shared_memory_bytes)});
  print(facts);
}

class CompileCommand : public Command {
 public:
  CompileCommand() : Command("compile", "Write the program as assembly") {}

  void declare(Options& options) override {
    job_.declare(options);
    job_.declare_prefill(options, "The last launch of a prompt of N tokens; --kernel caches all");
    options.text("-o,--output", "P.vdc", "The file to write (default: standard output)", output_)
        .excludes("--print-config");
    options.text("--kernel", "FILE", "Write the kernel that a GPU would run, as a cubin", kernel_)
        .excludes("--print-config");
  }

  [[nodiscard]] std::string further_help() const override { return job_help(kExamples); }

  void execute(Format format) override {
    if (job_.print_if_asked()) return;
    Configuration configuration = configure(job_.request, note);
    if (!has_prefill(configuration)) return write(make_job(std::move(configuration)), {}, format);
    const CompiledPrefill prompt = compile_prefill(configuration);
    write(*prompt.last_job, prompt.loaded, format);
  }

 private:
  /// The kernels of `others` only go into the cache.
  void write(const Job& job, const std::vector<Program>& others, Format format) const {
    if (!output_ && !kernel_ && format == Format::text) {
      fmt::print("{}", disassemble(job.program()));
      return;
    }
    // Both are open before either is written, so that they cannot be one file.
    std::optional<OutputFile> kernel;
    std::optional<OutputFile> output;
    if (kernel_) kernel.emplace(*kernel_);
    if (output_) output.emplace(*output_);
    if (kernel) {
      for (const Program& other : others) (void)back_ends::build_cubin(other, note);
      kernel->stream() << kernel_cubin(job, note);
      kernel->commit();
    }
    if (output) {
      output->stream() << disassemble(job.program());
      output->commit();
    }
    const ProgramSize size = program_size(job.program());
    format == Format::json ? print(json_of(job, size)) : print_summary(job, size);
  }

  JobOptions job_{Purpose::compile};
  std::optional<std::string> output_;
  std::optional<std::string> kernel_;
};

}  // namespace

std::unique_ptr<Command> compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace vdc::cli
