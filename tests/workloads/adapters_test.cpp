// PEFT's folders: where each matrix goes, and what is refused.
#include "vdc/workloads/adapters.hpp"

#include <cmath>
#include <fstream>

#include "support/helpers.hpp"
#include "vdc/isa/reference.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/workloads/safetensors.hpp"

namespace vdc {
namespace {

const std::string kLayer = "base_model.model.model.layers.1.";

Array filled(const std::string& name, int rows, int columns, float value) {
  const std::vector<float> values(std::size_t{1} * rows * columns, value);
  const auto bytes = std::as_bytes(std::span(values));
  return make_array(name, "F32", {rows, columns}, {bytes.begin(), bytes.end()});
}

/// For a model of width 16, in its second layer.
std::vector<Array> factors(const std::string& module, int rank, float a, float b) {
  return {filled(kLayer + module + ".lora_A.weight", rank, 16, a),
          filled(kLayer + module + ".lora_B.weight", 16, rank, b)};
}

class Adapted {
 public:
  void add(const std::string& keys, const std::vector<Array>& arrays) {
    const std::filesystem::path path =
        scratch_.path() / std::to_string(model.adapters.folders.size());
    std::filesystem::create_directory(path);
    write_file(path / "adapter_config.json", R"({"peft_type":"LORA","lora_alpha":8)" + keys + "}");
    std::ofstream out(path / "adapter_model.safetensors", std::ios::binary);
    write_safetensors(out, arrays);
    model.adapters.folders.push_back(path.string());
  }

  std::unique_ptr<Executor> load() {
    describe_adapters(model);
    const Graph graph = model_graph("model", model, {{1}});
    const Compiled compiled = compile(graph, {}, {4});
    std::unique_ptr<Executor> executor = make_reference_executor(compiled.program, 0);
    upload(*executor, adapter_uploads(model.adapters.folders, graph, compiled));
    return executor;
  }

  Model model{.layers = 2, .hidden = 16, .intermediate = 24, .heads = 2, .vocabulary = 9};

 private:
  testing::ScratchFolder scratch_;
};

TEST_CASE("adapters lie side by side, scaled, with zeros for what one lacks") {
  Adapted adapted;
  adapted.add(R"(,"bias":"none","use_dora":false,"loftq_config":{},"modules_to_save":null)",
              factors("self_attn.o_proj", 2, 3, 5));
  adapted.add(R"(,"use_rslora":true)", factors("self_attn.o_proj", 4, 7, 0.5));
  adapted.add("", factors("self_attn.q_proj", 1, 1, 1));
  const std::unique_ptr<Executor> executor = adapted.load();
  CHECK(adapted.model.adapters.rank == 4);
  CHECK(adapted.model.adapters.targets == Names{"q", "o"});

  const auto row = [&](const char* tensor, int layer, int index) {
    return read_reals(*executor, find_tensor(executor->program(), tensor), {layer, index});
  };
  std::vector<float> scaled{20, 20, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2};  // 5 * 8 / 2, and 0.5 * 8 / 2
  scaled.resize(24);
  CHECK(row("o.lora_b.weight", 1, 15) == scaled);
  CHECK(row("o.lora_b.weight", 0, 15) == std::vector<float>(24));
  CHECK(row("o.lora_a.weight", 1, 1) == std::vector<float>(16, 3));
  CHECK(row("o.lora_a.weight", 1, 2) == std::vector<float>(16));
  CHECK(row("o.lora_a.weight", 1, 11) == std::vector<float>(16, 7));
}

TEST_CASE("an adapter that is not plain LoRA for this model is refused by name") {
  const std::vector<Array> good = factors("self_attn.o_proj", 2, 1, 1);
  const auto refused = [](const char* keys, const std::vector<Array>& arrays, const char* words) {
    Adapted adapted;
    adapted.add(keys, arrays);
    testing::check_refused([&] { return adapted.load(); }, words);
  };
  refused(R"(,"use_dora":true)", good, "use_dora: not supported");
  refused(R"(,"bias":"all")", good, "bias: not supported");
  refused(R"(,"alpha_pattern":{"o_proj":2})", good, "alpha_pattern: not supported");
  refused(R"(,"arrow_config":{"top_k":2})", good, "arrow_config: not supported");
  refused(R"(,"init_lora_weights":"pissa")", good, "changes the base weights");
  refused("", {}, "holds no weights");
  refused("", {good.front()}, "its other half is missing");
  refused("", factors("mlp.up_proj", 2, 1, 1), "this model calls for [24, 2]");
  refused("", factors("self_attn.rotary", 2, 1, 1), "adapts no projection");
}

TEST_CASE("an adapter's weights must be finite, also when scaled and rounded") {
  const auto refused = [](float a, float b, const char* words) {
    Adapted adapted;
    adapted.add("", factors("self_attn.o_proj", 2, 1, 1));
    adapted.add("", factors("self_attn.o_proj", 2, a, b));
    testing::check_refused([&] { return adapted.load(); }, words);
  };
  refused(NAN, 1, "o_proj.lora_A.weight' is F32 [2, 16], and its element [0, 0] is NaN");
  refused(1, -INFINITY, "o_proj.lora_B.weight' is F32 [16, 2], and its element [0, 0] is infinite");
  refused(3.4e38F, 1, "3.4e+38, which overflows");
  refused(1, 1e38F, "1e+38, which overflows");  // times 8 / 2
}

TEST_CASE("an adapter changes only the modules that its config selects") {
  // Which of q0, o0, q1 and o1 are adapted, as in PEFT.
  const auto adapted_by = [](const std::string& keys) {
    std::vector<Array> arrays;
    for (const char* layer : {"0", "1"}) {
      for (const char* module : {"self_attn.q_proj", "self_attn.o_proj"}) {
        for (Array& array : factors(module, 1, 1, 1)) {
          array.name.replace(kLayer.size() - 2, 1, layer);
          arrays.push_back(array);
        }
      }
    }
    Adapted adapted;
    adapted.add("," + keys, arrays);
    const std::unique_ptr<Executor> executor = adapted.load();
    std::string found;
    for (const int layer : {0, 1}) {
      for (const std::string& target : adapted.model.adapters.targets) {
        const int tensor = find_tensor(executor->program(), target + ".lora_b.weight");
        if (read_reals(*executor, tensor, {layer}).front() != 0)
          found += target + std::to_string(layer);
      }
    }
    return found;
  };
  const std::string both = R"("target_modules":["q_proj","self_attn.o_proj"],)";
  CHECK(adapted_by(both + R"("layers_to_transform":null)") == "q0o0q1o1");
  CHECK(adapted_by(both + R"("layers_to_transform":[])") == "q0o0q1o1");
  CHECK(adapted_by(both + R"("layers_to_transform":0)") == "q0o0");
  CHECK(adapted_by(both + R"("layers_to_transform":[1],"layers_pattern":"layers")") == "q1o1");
  CHECK(adapted_by(both + R"("exclude_modules":["0.self_attn.q_proj"])") == "o0q1o1");
  CHECK(adapted_by(both + R"("exclude_modules":".*1.*")") == "q0o0");
  CHECK(adapted_by(R"("target_modules":["o_proj","_proj"])") == "o0o1");
  CHECK(adapted_by(R"("target_modules":"all-linear")") == "q0o0q1o1");
  CHECK(adapted_by(R"("target_modules":"model\\.layers\\.1\\..*(q|v)_proj")") == "q1");
  CHECK(adapted_by(R"("target_modules":["model.layers.0.self_attn.q_proj","o_proj"],)"
                   R"("layers_to_transform":[1])") == "q0o1");
  testing::check_refused([&] { return adapted_by(R"("target_modules":"q_proj")"); }, "select none");
  testing::check_refused(
      [&] { return adapted_by(both + R"("layers_to_transform":[1],"layers_pattern":"h")"); },
      "select none");
  testing::check_refused([&] { return adapted_by(R"("target_modules":".*(?<!k)_proj")"); },
                         "target_modules: this regular expression is not supported");
}

}  // namespace
}  // namespace vdc
