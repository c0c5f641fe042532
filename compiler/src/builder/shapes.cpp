// What each operator takes, and the type and shape of what it gives.
#include <fmt/format.h>

#include <array>

#include "builder/stages.hpp"
#include "vdc/isa/compute_rules.hpp"

namespace vdc::builder {
namespace {

struct Signature {
  std::size_t least = 0;
  std::size_t most = 0;
  std::string_view text;
};

/// In the order of Operator.
constexpr std::array<Signature, 15> kSignatures = {{
    {2, 3, "[x, weight] or [x, weight, bias]"},
    {2, 2, "[a, b]"},
    {2, 2, "[gate, up]"},
    {2, 2, "[x, weight]"},
    {1, 1, "[x]"},
    {3, 3, "[q, k, v]"},
    {2, 2, "[ids, table]"},
    {1, 1, "[x]"},
    {2, 3, "[x, weight] or [x, weight, bias]"},
    {1, 1, "[x]"},
    {2, 2, "[x, table]"},
    {1, 1, "[x]"},
    {2, 2, "[x, factors]"},
    {1, 1, "[scores]"},
    {5, 5, "[x, route, gate, up, down]"},
}};

struct Shape {
  int rows = 0;
  int columns = 0;
};

class Inference {
 public:
  Inference(const NodeSpec& node, const std::vector<Value>& in) : node_(&node), in_(&in) {}

  [[nodiscard]] Shape shape() const {
    switch (node_->op) {
      case Operator::linear: return linear();
      case Operator::add:
      case Operator::silu_mul: return same_shape(in(0), in(1));
      case Operator::rms_norm: return rms_norm();
      case Operator::rope: return rope();
      case Operator::attention: return attention();
      case Operator::embedding: return embedding();
      case Operator::layer_norm: return layer_norm();
      case Operator::gelu: return {in(0).rows, in(0).columns};
      case Operator::add_positions: return add_positions();
      case Operator::scale: return scale();
      case Operator::route: return route();
      case Operator::experts: return experts();
      case Operator::argmax:
      case Operator::sample: break;
    }
    return {in(0).rows, 1};
  }

  void check_operand_types() const {
    for (std::size_t i = 0; i < in_->size(); ++i) {
      const DType type = in(i).type;
      if (role_of(node_->op, i) == Role::ids) {
        require(type == DType::i32, in(i), "the type i32");
      } else if (node_->op == Operator::attention || (node_->op == Operator::linear && i < 2) ||
                 (node_->op == Operator::experts && i != 1)) {
        require(type == DType::bf16, in(i), "the type bf16");
      } else {
        require(type != DType::i32, in(i), "the type bf16 or f32");
      }
    }
  }

  [[nodiscard]] DType type() const {
    const bool is_index = node_->op == Operator::argmax || node_->op == Operator::sample;
    const DType usual = is_index ? DType::i32 : DType::bf16;
    const DType type = node_->type.value_or(usual);
    const bool may_widen = !is_index && node_->op != Operator::attention;
    const bool widens = may_widen && type == DType::f32;
    if (type != usual && !widens) {
      fail(*node_, fmt::format("expected a result of type {}{}, found {}", name_of(usual),
                               may_widen ? " or f32" : "", name_of(type)));
    }
    return type;
  }

 private:
  static const std::string& name_of(DType type) { return type_names().at(static_cast<int>(type)); }

  [[nodiscard]] const Value& in(std::size_t operand) const { return in_->at(operand); }

  void require(bool holds, const Value& value, std::string_view expected) const {
    if (holds) return;
    fail(*node_, fmt::format("{} is {} [{}, {}]; expected {}", quote(value.name),
                             name_of(value.type), value.rows, value.columns, expected));
  }

  [[nodiscard]] Shape same_shape(const Value& a, const Value& b) const {
    require(a.rows == b.rows && a.columns == b.columns, b,
            fmt::format("[{}, {}], the shape of {}", a.rows, a.columns, quote(a.name)));
    return {a.rows, a.columns};
  }

  [[nodiscard]] Shape linear() const {
    const Value& x = in(0);
    const Value& weight = in(1);
    require(weight.columns == x.columns, weight,
            fmt::format("a weight [out, {}], as {} has {} columns", x.columns, quote(x.name),
                        x.columns));
    if (in_->size() > 2) {
      require(in(2).rows == 1 && in(2).columns == weight.rows, in(2),
              fmt::format("a bias [1, {}]", weight.rows));
    }
    return {x.rows, weight.rows};
  }

  [[nodiscard]] Shape rms_norm() const {
    const Value& x = in(0);
    require(
        in(1).rows == 1 && rules::has_spans({x.type, x.rows, x.columns}, in(1).columns), in(1),
        fmt::format("one row whose length is {}, or a multiple of 8 that divides it", x.columns));
    if (!(node_->eps >= 0)) fail(*node_, "eps cannot be negative");
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape layer_norm() const {
    const Value& x = in(0);
    for (std::size_t operand = 1; operand < in_->size(); ++operand) {
      require(in(operand).rows == 1 && in(operand).columns == x.columns, in(operand),
              fmt::format("one row of {}", x.columns));
    }
    if (!(node_->eps >= 0)) fail(*node_, "eps cannot be negative");
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape add_positions() const {
    const Value& x = in(0);
    require(in(1).columns == x.columns, in(1), fmt::format("a table [positions, {}]", x.columns));
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape rope() const {
    const Value& x = in(0);
    const int head_dim = node_->head_dim;
    if (head_dim % 2 != 0 || !rules::has_spans({x.type, x.rows, x.columns}, head_dim)) {
      fail(*node_,
           fmt::format("head_dim is {}; expected a multiple of 8 that divides the {} columns "
                       "of {}, or that width itself if it is even",
                       head_dim, x.columns, quote(x.name)));
    }
    if (node_->angles ? std::ssize(node_->angles->frequencies) != head_dim / 2
                      : !(node_->theta > 0)) {
      fail(*node_,
           "expected a positive theta, or one frequency for each pair of a head's elements");
    }
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape attention() const {
    const Value& q = in(0);
    const Value& k = in(1);
    const int head_dim = node_->head_dim;
    if (!rules::valid_head(head_dim)) {
      fail(*node_, fmt::format("head_dim is {}; expected a multiple of 8, up to {}", head_dim,
                               kMaxHeadDim));
    }
    if (node_->window < 0) fail(*node_, "the window cannot be negative");
    const std::string whole_heads = fmt::format("whole heads of {} columns", head_dim);
    require(q.columns % head_dim == 0, q, whole_heads);
    require(k.columns % head_dim == 0, k, whole_heads);
    require(q.columns % k.columns == 0, k,
            fmt::format("a number of heads that divides the {} of {}", q.columns / head_dim,
                        quote(q.name)));
    require(k.rows == q.rows, k, fmt::format("as many rows as {} has: {}", quote(q.name), q.rows));
    return {same_shape(k, in(2)).rows, q.columns};
  }

  [[nodiscard]] Shape scale() const {
    const Value& x = in(0);
    require(in(1).rows == x.rows && x.columns % in(1).columns == 0 &&
                rules::has_spans({x.type, x.rows, x.columns}, x.columns / in(1).columns),
            in(1),
            fmt::format("{} rows of one factor, or of factors that cut the {} columns of {} into "
                        "equal multiples of 8",
                        x.rows, x.columns, quote(x.name)));
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape route() const {
    const Value& scores = in(0);
    require(scores.columns <= rules::kMaxRouteColumns, scores,
            fmt::format("the scores of at most {} experts", rules::kMaxRouteColumns));
    if (node_->active < 1 || node_->active > scores.columns) {
      fail(*node_, fmt::format("active is {}; expected 1 to {}", node_->active, scores.columns));
    }
    return {scores.rows, scores.columns};
  }

  [[nodiscard]] Shape experts() const {
    const Value& x = in(0);
    require(in(1).rows == x.rows, in(1), fmt::format("as many rows as {} has", quote(x.name)));
    const int width = in(2).rows_of_each();
    for (std::size_t operand = 2; operand < in_->size(); ++operand) {
      const Value& stack = in(operand);
      const Shape each = operand == 4 ? Shape{x.columns, width} : Shape{width, x.columns};
      if (stack.stacked == in(1).columns && stack.rows_of_each() == each.rows &&
          stack.columns == each.columns) {
        continue;
      }
      fail(*node_, fmt::format("{} is [{}, {}, {}]; expected [{}, {}, {}]", quote(stack.name),
                               stack.stacked, stack.rows_of_each(), stack.columns, in(1).columns,
                               each.rows, each.columns));
    }
    if (width % kGroupColumns != 0 || x.columns % kGroupColumns != 0) {
      fail(*node_, fmt::format("an expert is {} by {}; expected multiples of 8", width, x.columns));
    }
    return {x.rows, x.columns};
  }

  [[nodiscard]] Shape embedding() const {
    require(in(0).columns == 1, in(0), "one id in each row: [tokens, 1]");
    return {in(0).rows, in(1).columns};
  }

  const NodeSpec* node_;
  const std::vector<Value>* in_;
};

}  // namespace

Role role_of(Operator op, std::size_t operand) {
  if (op == Operator::embedding) return operand == 0 ? Role::ids : Role::table;
  if (op == Operator::attention) return operand < 3 ? Role::activation : Role::cache;
  if (op == Operator::experts) return operand < 2 ? Role::activation : Role::stack;
  if (operand == 0 || op == Operator::add || op == Operator::silu_mul || op == Operator::scale) {
    return Role::activation;
  }
  if (op == Operator::add_positions) return Role::table;
  if (op == Operator::sample) return Role::settings;
  return op == Operator::rope ? Role::angles : Role::weight;
}

void check_operand_count(const NodeSpec& node) {
  const Signature& signature = kSignatures.at(static_cast<std::size_t>(node.op));
  if (node.in.size() < signature.least || node.in.size() > signature.most) {
    fail(node, fmt::format("expected the inputs {}, found {}", signature.text, node.in.size()));
  }
}

Value infer_result(const NodeSpec& node, const std::vector<Value>& in) {
  const Inference inference(node, in);
  inference.check_operand_types();
  const Shape shape = inference.shape();
  return {node.out, inference.type(), shape.rows, shape.columns, Scope::once, {}};
}

}  // namespace vdc::builder
