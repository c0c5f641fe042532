// Damped Gauss-Newton steps, with slopes by finite differences.
#include "calibration/least_squares.hpp"

#include <Eigen/Cholesky>
#include <utility>

namespace vdc::calibration {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The residual that an unknown adds for each unit of distance from its guess.
constexpr double kPull = 0.004;
constexpr double kLongestMove = 0.7;
constexpr int kMostRounds = 7;  ///< Each finds all slopes anew.
constexpr int kMostMoves = 6;
constexpr int kMostFailures = 3;
constexpr double kWorthwhile = 1.01;

/// Of the cost, with the pull towards the guesses.
MatrixXd curvature(const MatrixXd& slopes, double damping) {
  MatrixXd matrix = slopes.transpose().lazyProduct(slopes);
  matrix.diagonal().array() += kPull * kPull + damping;
  return matrix;
}

class Search {
 public:
  Search(const Problem& problem, const std::vector<double>& start)
      : problem_(&problem),
        guess_(VectorXd::Map(problem.guess.data(), std::ssize(problem.guess))),
        x_(VectorXd::Map(start.data(), std::ssize(start))),
        residuals_(residuals(x_)),
        slopes_(MatrixXd::Zero(residuals_.size(), x_.size())),
        matters_(slopes_) {}

  [[nodiscard]] std::vector<double> x() const { return {x_.begin(), x_.end()}; }

  /// Most residuals depend on few unknowns, so a slope that was zero is not looked at again.
  void find_slopes() {
    std::vector<Query> queries;
    std::vector<std::pair<Index, Index>> places;
    for (Index unknown = 0; unknown < x_.size(); ++unknown) {
      std::vector<double> beside = x();
      beside[unknown] += problem_->step;
      const bool none = matters_.col(unknown).isZero(0);
      for (Index index = 0; index < residuals_.size(); ++index) {
        if (!none && matters_(index, unknown) == 0) continue;
        queries.push_back({static_cast<std::size_t>(index), beside});
        places.emplace_back(index, unknown);
      }
    }
    const std::vector<double> answers = problem_->answer(queries);
    slopes_.setZero();
    for (std::size_t query = 0; const auto& [index, unknown] : places) {
      slopes_(index, unknown) = (answers[query++] - residuals_[index]) / problem_->step;
    }
    matters_ = slopes_;
  }

  /// Returns by what factor the cost fell. Every move that is tried improves the slopes, by
  /// Broyden's update, which costs far less than finding them anew.
  double descend() {
    const double before = cost(x_, residuals_);
    for (int moves = 0, failures = 0; moves < kMostMoves && failures < kMostFailures; ++moves) {
      const VectorXd move = next_move();
      if (move.lpNorm<Eigen::Infinity>() < problem_->step / 10) break;
      const VectorXd there = residuals(x_ + move);
      const VectorXd surprise = there - residuals_ - slopes_.lazyProduct(move);
      slopes_ += surprise.lazyProduct(move.transpose()) / move.squaredNorm();
      const double gain = cost(x_, residuals_) / cost(x_ + move, there);
      failures += gain < kWorthwhile ? 1 : 0;
      damping_ *= gain > 1 ? 0.3 : 10;
      if (gain <= 1) continue;
      x_ += move;
      residuals_ = there;
    }
    return before / cost(x_, residuals_);
  }

 private:
  [[nodiscard]] VectorXd residuals(const VectorXd& x) const {
    std::vector<Query> queries(problem_->residuals, {0, {x.begin(), x.end()}});
    for (std::size_t index = 0; Query & query : queries) query.index = index++;
    return VectorXd::Map(problem_->answer(queries).data(), std::ssize(queries));
  }

  [[nodiscard]] double cost(const VectorXd& x, const VectorXd& residuals) const {
    return residuals.squaredNorm() + kPull * kPull * (x - guess_).squaredNorm();
  }

  [[nodiscard]] VectorXd next_move() const {
    const VectorXd gradient =
        slopes_.transpose().lazyProduct(residuals_) + kPull * kPull * (x_ - guess_);
    const VectorXd move = -curvature(slopes_, damping_).ldlt().solve(gradient);
    return move / std::max(move.lpNorm<Eigen::Infinity>() / kLongestMove, 1.0);
  }

  const Problem* problem_;
  VectorXd guess_;
  VectorXd x_;
  VectorXd residuals_;
  MatrixXd slopes_;
  MatrixXd matters_;  ///< The slopes as they were last found.
  double damping_ = 1e-4;
};

/// Of each unknown, for residuals of variance 1.
VectorXd variances(const MatrixXd& slopes) {
  const auto factors = curvature(slopes, 0).ldlt();
  VectorXd all(slopes.cols());
  for (Index unknown = 0; unknown < all.size(); ++unknown) {
    const VectorXd unit = VectorXd::Unit(all.size(), unknown);
    all[unknown] = VectorXd(factors.solve(unit))[unknown];
  }
  return all;
}

}  // namespace

std::optional<std::ptrdiff_t> left_open(const std::vector<std::vector<double>>& slopes,
                                        const std::vector<bool>& kept) {
  constexpr double kMostGrowth = 3;
  if (slopes.empty()) return std::nullopt;
  MatrixXd matrix(std::ssize(kept), std::ssize(slopes));
  for (Index column = 0; const std::vector<double>& one : slopes)
    matrix.col(column++) = VectorXd::Map(one.data(), std::ssize(one));
  const VectorXd with_all = variances(matrix);
  for (Index row = 0; row < matrix.rows(); ++row) {
    if (!kept[row]) matrix.row(row).setZero();
  }
  const VectorXd with_kept = variances(matrix);
  std::optional<std::ptrdiff_t> worst;
  for (Index unknown = 0; unknown < matrix.cols(); ++unknown) {
    if (with_kept[unknown] <= kMostGrowth * kMostGrowth * with_all[unknown]) continue;
    if (!worst || with_kept[unknown] > with_kept[*worst]) worst = unknown;
  }
  return worst;
}

std::vector<double> least_squares(const Problem& problem, const std::vector<double>& start) {
  Search search(problem, start);
  for (int round = 0; round < kMostRounds; ++round) {
    search.find_slopes();
    if (search.descend() < kWorthwhile) break;
  }
  return search.x();
}

}  // namespace vdc::calibration
