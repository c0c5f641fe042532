// Reads the choices of experts out of an executor, and out of a file.
#include "vdc/workloads/recorded_routing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vdc/compiler/routing.hpp"
#include "vdc/isa/tensor_io.hpp"
#include "vdc/support/error.hpp"
#include "vdc/support/names.hpp"
#include "vdc/workloads/safetensors.hpp"

namespace vdc {
namespace {

std::vector<const Node*> routes(const Graph& graph) {
  std::vector<const Node*> nodes;
  for (const Node& node : graph.nodes) {
    if (node.op == Operator::route) nodes.push_back(&node);
  }
  return nodes;
}

std::string array_name(const Graph& graph, const Node& route) {
  return graph.values[route.out].name + ".choices";
}

std::vector<std::int64_t> array_shape(const Graph& graph, const Node& route) {
  return {passes_of(graph, route), graph.values[route.out].rows, route.active};
}

}  // namespace

Routing recorded_routing(const Graph& graph, const std::vector<std::optional<Home>>& homes,
                         const Executor& executor) {
  Routing routing;
  for (const Node* route : routes(graph)) {
    const Value& value = graph.values[route->out];
    const Home& home = homes[route->out].value();
    std::vector<int>& choices = routing[value.name];
    for (int pass = 0; pass < passes_of(graph, *route); ++pass) {
      const std::vector<float> weights =
          read_reals(executor, home.tensor, {home.first_plane + pass, 0, value.rows});
      for (std::size_t at = 0; at < weights.size(); ++at) {
        if (weights[at] != 0) choices.push_back(static_cast<int>(at % value.columns));
      }
    }
  }
  return routing;
}

std::vector<Array> arrays_of(const Routing& routing, const Graph& graph) {
  std::vector<Array> arrays;
  for (const Node* route : routes(graph)) {
    const auto bytes = std::as_bytes(std::span(routing.at(graph.values[route->out].name)));
    arrays.push_back(make_array(array_name(graph, *route), "I32", array_shape(graph, *route),
                                {bytes.begin(), bytes.end()}));
  }
  return arrays;
}

void assume_recorded_routing(Graph& graph, const std::filesystem::path& path) {
  const auto fail = [&](const std::string& message) {
    throw InputError(fmt::format("{}: {}", path.string(), message));
  };
  if (graph.routing.empty())
    fail(quote(graph.name) + " has no experts, and so no use for a routing");
  const std::vector<Array> arrays = read_safetensors(path);
  Routing routing;
  for (const Node* route : routes(graph)) {
    // One of several programs has its name in front.
    auto array =
        std::ranges::find(arrays, graph.name + '/' + array_name(graph, *route), &Array::name);
    if (array == arrays.end())
      array = std::ranges::find(arrays, array_name(graph, *route), &Array::name);
    if (array == arrays.end()) fail("it lacks the tensor " + quote(array_name(graph, *route)));
    if (const std::vector<std::int64_t> shape = array_shape(graph, *route); array->shape != shape) {
      throw InputError(fmt::format("{}; expected [{}, {}, {}]: layers, tokens and choices",
                                   describe(*array), shape[0], shape[1], shape[2]));
    }
    routing[graph.values[route->out].name] = integers_of(*array);
  }
  try {
    assume_routing(graph, routing);
  } catch (const InputError& error) {
    fail(error.what());
  }
}

}  // namespace vdc
