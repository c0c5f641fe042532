// Replays the accesses to each panel that is written, and compares each with those before it.
//
// Accesses with the same box share a site, which remembers only what no later access stands in for.
// So the cost is linear in the layers, even where they all use one buffer.
#include "verifier/conflicts.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace vdc::verifier {
namespace {

using Accesses = std::vector<const Access*>;
using Kind = Access::Kind;

struct Site {
  bool written = false;
  std::vector<Site*> neighbours;  ///< That overlap it, itself included, if either is written.
  Accesses writes;                ///< The last store, and each unit's last addition since.
  Accesses reads;                 ///< Each unit's last since that store.

  void remember(const Access& access) {
    if (access.kind == Kind::write) {
      writes.clear();
      reads.clear();
    }
    Accesses& list = access.kind == Kind::read ? reads : writes;
    const auto same = std::find_if(list.begin(), list.end(), [&](const Access* other) {
      return other->sm == access.sm && other->unit == access.unit && other->kind == access.kind;
    });
    (same != list.end() ? *same : list.emplace_back()) = &access;
  }
};

/// Boxes sort by their first column, so only those that start inside one can follow and overlap it.
void link_neighbours(std::map<Box, Site>& sites) {
  for (auto one = sites.begin(); one != sites.end(); ++one) {
    auto& [box, site] = *one;
    for (auto other = one; other != sites.end() && other->first.columns.begin < box.columns.end;
         ++other) {
      if (!(site.written || other->second.written) || (box & other->first).empty()) continue;
      site.neighbours.push_back(&other->second);
      if (other != one) other->second.neighbours.push_back(&site);
    }
  }
}

void compare(const History& history, const Access& earlier, const Access& later, Conflicts& found) {
  if (history.ordered(earlier, later)) return;
  // The tiles of one store are apart, though their widened boxes are not.
  const bool one_command =
      earlier.sm == later.sm && earlier.unit == later.unit && earlier.serial == later.serial;
  if (one_command && later.widened) return;
  if (earlier.kind == Kind::add && later.kind == Kind::add) {
    found.additions.try_emplace(later.tensor, Conflict{earlier, later});
  } else if (!found.race) {
    found.race = {earlier, later};
  }
}

void replay(const History& history, const Accesses& accesses, Conflicts& found) {
  std::map<Box, Site> sites;
  std::vector<Site*> site_of;
  for (const Access* access : accesses) {
    site_of.push_back(&sites[access->box]);
    if (access->kind != Kind::read) site_of.back()->written = true;
  }
  link_neighbours(sites);
  for (std::size_t index = 0; index < accesses.size() && !found.race; ++index) {
    const Access& access = *accesses[index];
    Site& site = *site_of[index];
    for (const Site* neighbour : site.neighbours) {
      for (const Access* write : neighbour->writes) compare(history, *write, access, found);
      if (access.kind == Kind::read) continue;
      for (const Access* read : neighbour->reads) compare(history, *read, access, found);
    }
    if (!site.neighbours.empty()) site.remember(access);
  }
}

/// Cuts the tensors into parts that no access crosses: panels, unless an access spans them.
class Partition {
 public:
  using Part = std::array<int, 3>;

  Partition(const Program& program, const History& history) {
    for (const Tensor& tensor : program.tensors) sizes_.push_back({1, tensor.shape.panel_rows});
    for (const Access& access : history.accesses) {
      const TensorShape& shape = program.tensors[access.tensor].shape;
      const auto crosses = [](const Span& span, int size) {
        return span.begin / size != (span.end - 1) / size;
      };
      if (crosses(access.box.planes, 1)) sizes_[access.tensor].planes = shape.planes;
      if (crosses(access.box.rows, shape.panel_rows)) sizes_[access.tensor].rows = shape.rows;
    }
  }

  Part operator()(const Access& access) const {
    const Size& size = sizes_[access.tensor];
    return {access.tensor, access.box.planes.begin / size.planes,
            access.box.rows.begin / size.rows};
  }

 private:
  struct Size {
    int planes;
    int rows;
  };
  std::vector<Size> sizes_;
};

}  // namespace

Conflicts find_conflicts(const Program& program, const History& history) {
  const Partition part_of(program, history);
  std::map<Partition::Part, Accesses> written;
  for (const Access& access : history.accesses) {
    if (access.kind != Kind::read) written.try_emplace(part_of(access));
  }
  for (const Access& access : history.accesses) {
    const auto part = written.find(part_of(access));
    if (part != written.end()) part->second.push_back(&access);
  }
  Conflicts found;
  for (const auto& [part, accesses] : written) {
    replay(history, accesses, found);
    if (found.race) break;
  }
  return found;
}

}  // namespace vdc::verifier
