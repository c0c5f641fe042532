// Orders the nodes, finds cycles, and drops what no output needs.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>

#include <algorithm>

#include "builder/stages.hpp"

namespace vdc::builder {
namespace {

/// An edge leads from a node to one that it uses.
using Uses = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// A depth-first search finishes a node after all that it uses. Started from each node in turn, it
/// therefore leaves a valid order as it is.
class FinishOrder : public boost::default_dfs_visitor {
 public:
  FinishOrder(const std::vector<NodeSpec>& nodes, std::vector<int>& finished)
      : nodes_(&nodes), finished_(&finished) {}

  void discover_vertex(Uses::vertex_descriptor node, const Uses& /*graph*/) {
    path_.push_back(node);
  }

  void finish_vertex(Uses::vertex_descriptor node, const Uses& /*graph*/) {
    path_.pop_back();
    finished_->push_back(static_cast<int>(node));
  }

  void back_edge(Uses::edge_descriptor edge, const Uses& graph) {
    const auto first = boost::target(edge, graph);
    std::string cycle;
    for (auto node = std::ranges::find(path_, first); node != path_.end(); ++node) {
      cycle += quote(nodes_->at(*node).out) + " needs ";
    }
    fail(nodes_->at(first), "the operators form a cycle: " + cycle + quote(nodes_->at(first).out));
  }

 private:
  const std::vector<NodeSpec>* nodes_;
  std::vector<int>* finished_;
  std::vector<Uses::vertex_descriptor> path_;
};

}  // namespace

std::vector<int> needed_in_order(const std::vector<NodeSpec>& nodes,
                                 const std::vector<std::vector<int>>& uses,
                                 const std::vector<int>& outputs) {
  Uses graph(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const int used : uses[node]) boost::add_edge(node, used, graph);
  }
  std::vector<int> order;
  std::vector<boost::default_color_type> colors(nodes.size());
  boost::depth_first_search(graph, FinishOrder(nodes, order), colors.data());

  std::ranges::fill(colors, boost::white_color);
  for (const int output : outputs) {
    boost::depth_first_visit(graph, output, boost::default_dfs_visitor(), colors.data());
  }
  std::erase_if(order, [&](int node) { return colors[node] == boost::white_color; });
  return order;
}

}  // namespace vdc::builder
