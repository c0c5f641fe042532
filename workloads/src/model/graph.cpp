// The graph of a language model's step: embedding, every layer, the logits and the next token.
#include <fmt/format.h>

#include <algorithm>

#include "model/modules.hpp"
#include "vdc/isa/compute_rules.hpp"
#include "vdc/support/error.hpp"
#include "vdc/workloads/model.hpp"

namespace vdc {
namespace {

/// With what was left at 0 worked out, and the architecture in its usual spelling.
Model completed(Model model, const std::string& name) {
  const auto fail = [&](const std::string& message) { throw InputError(name + ": " + message); };
  const YamlNode architecture = YamlNode::string(model.architecture).located(name);
  model.architecture =
      model_architectures().at(architecture.choice("architecture", model_architectures()));
  if (is_gpt2(model)) model.attention_bias = model.mlp_bias = true;
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.heads % model.kv_heads != 0) {
    fail(
        fmt::format("heads ({}) must be a multiple of kv_heads ({})", model.heads, model.kv_heads));
  }
  const bool derived = model.head_dim == 0;
  if (derived) model.head_dim = model.hidden / model.heads;
  if (!rules::valid_head(model.head_dim)) {
    fail(fmt::format("head_dim{} is {}; expected a multiple of 8, up to {}",
                     derived ? " (hidden / heads)" : "", model.head_dim, kMaxHeadDim));
  }
  const bool sparse = model.architecture == "mixtral" || model.architecture == "qwen3_moe";
  if (sparse != (model.experts.count > 0)) {
    fail(fmt::format("experts.count is {}; expected {} for the architecture {}",
                     model.experts.count, sparse ? "at least 1" : "0", model.architecture));
  }
  if (sparse && (model.experts.active > model.experts.count || model.mlp_bias)) {
    fail("experts.active cannot exceed experts.count, and experts have no mlp_bias");
  }
  for (const int adapter : model.adapters.sequences) {
    if (adapter < model.adapters.count) continue;
    fail(fmt::format("adapters.sequences names adapter {}, but there are {}, numbered from 0",
                     adapter, model.adapters.count));
  }
  const Names all = projections(model);
  Names& targets = model.adapters.targets;
  const std::string where = name + ": adapters.targets";
  for (std::string& target : targets) {
    target = all.at(YamlNode::string(target).located(where).choice("projection", all));
  }
  if (targets.empty()) targets = all;
  return model;
}

/// A row for each token, with a 1 in the column of its sequence's adapter.
ListFill adapter_choices(const Model& model, const Batch& batch) {
  const Adapters& adapters = model.adapters;
  const int sequences = static_cast<int>(batch.contexts.size());
  ListFill fill;
  for (int sequence = 0; sequence < sequences; ++sequence) {
    const int own = adapters.of(sequence);
    const int rows = model.tokens * (sequence == sequences - 1 ? batch.chunk : 1);
    for (int at = 0; at < rows * adapters.count; ++at)
      fill.values.push_back(at % adapters.count == own ? 1 : 0);
  }
  return fill;
}

/// The given ids, for all sequences. A list for just one serves each of them.
std::optional<Fill> given_tokens(const Model& model, const Batch& batch, const std::string& name) {
  if (model.token_ids.empty()) return std::nullopt;
  const std::int64_t count = std::ssize(model.token_ids);
  const std::int64_t all = std::ssize(batch.contexts) * model.tokens;
  if (count != model.tokens && count != all) {
    throw InputError(
        fmt::format("{}: token_ids has {} ids; expected tokens ({}) or batch times tokens ({})",
                    name, count, model.tokens, all));
  }
  ListFill fill;
  for (std::int64_t i = 0; i < all; ++i) fill.values.push_back(model.token_ids[i % count]);
  return fill;
}

class StepBuilder {
 public:
  StepBuilder(const std::string& name, const Model& model, const Batch& batch)
      : name_(name), model_(completed(model, name)), builder_(name, batch) {
    if (model_.adapters.count == 0) return;
    builder_.input({.name = "adapters",
                    .shape = {model_.tokens, model_.adapters.count},
                    .fill = adapter_choices(model_, batch),
                    .where = name});
  }

  Graph build(std::optional<Fill> first_tokens, StepEnd end) {
    const std::string tokens = builder_.input({.name = "tokens",
                                               .shape = {model_.tokens},
                                               .fill = std::move(first_tokens),
                                               .where = name_});
    const std::string table = weight("embedding.weight", model_.vocabulary, model_.hidden);
    std::string embedded = node({"embedding", Operator::embedding, {tokens, table}});
    if (is_gpt2(model_)) {
      embedded = node({"positions",
                       Operator::add_positions,
                       {embedded, weight("positions.weight", model_.positions, model_.hidden)}});
    }

    builder_.begin_repeat(model_.layers, embedded);
    const std::string hidden = mlp_block(attention_block(embedded));
    builder_.end_repeat(hidden);

    if (end == StepEnd::cache) {
      builder_.output(hidden);
    } else {
      choose_next(hidden, table, end == StepEnd::sample ? Operator::sample : Operator::argmax);
    }
    builder_.mark_as_model();
    return builder_.build();
  }

 private:
  void choose_next(const std::string& hidden, const std::string& table, Operator choice) {
    const std::string normed = norm("final_norm", hidden, model_.hidden);
    const std::string head =
        model_.tied_embeddings ? table : weight("logits.weight", model_.vocabulary, model_.hidden);
    const std::string logits = node({"logits", Operator::linear, {normed, head}, DType::f32});
    const std::string next = node({"next_tokens", choice, {logits}});
    if (model_.tokens == 1) builder_.feedback(next, "tokens");
    builder_.output(logits);
    builder_.output(next);
  }

  std::string attention_block(const std::string& x) {
    const int head_dim = model_.head_dim;
    const bool biased = model_.attention_bias || model_.architecture == "qwen2";
    const std::string normed = norm("attention_norm", x, model_.hidden);
    // With these out of the way, the three projections run side by side.
    for (const char* out : {"q", "k", "v"}) begin_adapter(out, normed, model_.hidden);
    const auto project = [&](const std::string& out, int heads) {
      product(out, normed, heads * head_dim, model_.hidden, biased);
      return end_adapter(out, heads * head_dim);
    };
    std::string q = project("q", model_.heads);
    std::string k = project("k", model_.kv_heads);
    const std::string v = project("v", model_.kv_heads);
    if (model_.architecture.starts_with("qwen3")) {
      q = norm("q_norm", q, head_dim);
      k = norm("k_norm", k, head_dim);
    }
    if (!is_gpt2(model_)) {
      q = rope("q_rope", q);
      k = rope("k_rope", k);
    }
    const std::string attended = node({.out = "attention",
                                       .op = Operator::attention,
                                       .in = {q, k, v},
                                       .head_dim = head_dim,
                                       .window = model_.window});
    const std::string o =
        linear("o", attended, model_.hidden, model_.heads * head_dim, model_.attention_bias);
    return node({"attention_add", Operator::add, {x, o}});
  }

  std::string mlp_block(const std::string& x) {
    const bool biased = model_.mlp_bias;
    const std::string normed = norm("mlp_norm", x, model_.hidden);
    if (model_.experts.count > 0) return node({"mlp_add", Operator::add, {x, experts(normed)}});
    const auto widen = [&](const std::string& out) {
      return linear(out, normed, model_.intermediate, model_.hidden, biased);
    };
    const std::string active =
        is_gpt2(model_) ? node({"gelu", Operator::gelu, {widen("up")}})
                        : node({"silu_mul", Operator::silu_mul, {widen("gate"), widen("up")}});
    const std::string down = linear("down", active, model_.hidden, model_.intermediate, biased);
    return node({"mlp_add", Operator::add, {x, down}});
  }

  std::string experts(const std::string& x) {
    const Experts& experts = model_.experts;
    const std::string scores = node({"router",
                                     Operator::linear,
                                     {x, weight("router.weight", experts.count, model_.hidden)},
                                     DType::f32});
    const std::string route = node({.out = "route",
                                    .op = Operator::route,
                                    .in = {scores},
                                    .type = DType::f32,
                                    .active = experts.active,
                                    .normalise = experts.normalise});
    const auto stack = [&](const std::string& name, int rows, int columns) {
      return builder_.input({.name = "experts." + name + ".weight",
                             .shape = {experts.count, rows, columns},
                             .where = name_});
    };
    return node({"experts",
                 Operator::experts,
                 {x, route, stack("gate", model_.intermediate, model_.hidden),
                  stack("up", model_.intermediate, model_.hidden),
                  stack("down", model_.hidden, model_.intermediate)}});
  }

  [[nodiscard]] bool adapted(const std::string& out) const {
    return model_.adapters.count > 0 && std::ranges::count(model_.adapters.targets, out) > 0;
  }
  [[nodiscard]] int all_ranks() const {
    return model_.adapters.count * round_up(model_.adapters.rank, kGroupColumns);
  }

  /// The adapters lie side by side, so each of their two products is one for all sequences. This is
  /// the first, of which a row keeps only the columns of its own adapter.
  void begin_adapter(const std::string& out, const std::string& x, int columns) {
    if (!adapted(out)) return;
    const std::string a = out + ".lora_a";
    node({a, Operator::linear, {x, weight(a + ".weight", all_ranks(), columns)}});
    node({out + ".lora_choice", Operator::scale, {a, "adapters"}});
  }

  /// The second, added to `out`. Returns the sum, or `out` if it has no adapter.
  std::string end_adapter(const std::string& out, int rows) {
    if (!adapted(out)) return out;
    const std::string b = out + ".lora_b";
    node({b, Operator::linear, {out + ".lora_choice", weight(b + ".weight", rows, all_ranks())}});
    return node({out + ".lora_add", Operator::add, {out, b}});
  }

  void product(const std::string& out, const std::string& x, int rows, int columns, bool biased) {
    Names in = {x, weight(out + ".weight", rows, columns)};
    if (biased) in.push_back(weight(out + ".bias", 1, rows));
    node({out, Operator::linear, in});
  }

  std::string linear(const std::string& out, const std::string& x, int rows, int columns,
                     bool biased) {
    product(out, x, rows, columns, biased);
    begin_adapter(out, x, columns);
    return end_adapter(out, rows);
  }

  std::string norm(const std::string& out, const std::string& x, int width) {
    Names in = {x, weight(out + ".weight", 1, width)};
    if (is_gpt2(model_)) in.push_back(weight(out + ".bias", 1, width));
    return node({.out = out,
                 .op = is_gpt2(model_) ? Operator::layer_norm : Operator::rms_norm,
                 .in = in,
                 .eps = static_cast<float>(model_.norm_eps)});
  }

  std::string rope(const std::string& out, const std::string& x) {
    return node({.out = out,
                 .op = Operator::rope,
                 .in = {x},
                 .head_dim = model_.head_dim,
                 .angles = rotary_angles(model_.head_dim, model_.rope)});
  }

  std::string weight(const std::string& name, int rows, int columns) {
    return builder_.input({.name = name, .shape = {rows, columns}, .where = name_});
  }

  std::string node(NodeSpec node) {
    node.where = name_;
    return builder_.node(std::move(node));
  }

  std::string name_;
  Model model_;
  GraphBuilder builder_;
};

}  // namespace

Names projections(const Model& model) {
  if (model.experts.count > 0) return {"q", "k", "v", "o"};
  if (is_gpt2(model)) return {"q", "k", "v", "o", "up", "down"};
  return {"q", "k", "v", "o", "gate", "up", "down"};
}

int most_positions(const Model& model) { return is_gpt2(model) ? model.positions : kMaxPositions; }

Graph model_graph(const std::string& name, const Model& model, const Batch& batch, StepEnd end) {
  if (model.tokens > 1 && batch.steps > 1) {
    throw InputError(fmt::format("{}: a prompt ({} tokens in a step) takes 1 step, not {}", name,
                                 model.tokens, batch.steps));
  }
  if (std::ssize(batch.contexts) * model.tokens > kMaxValueSide) {
    throw InputError(
        fmt::format("{}: batch times tokens is over the limit of {}", name, kMaxValueSide));
  }
  return StepBuilder(name, model, batch).build(given_tokens(model, batch, name), end);
}

}  // namespace vdc
