// The uncertainty of one weight of a softmax, for attention and for the operators alike.
#pragma once

namespace vdc::direct {

/// The variance of a weight, from its logarithm and that logarithm's variance. First order holds
/// while the logarithm's tolerance is within `reach`: beyond it a negligible weight may become
/// large. None can change by more than 1.
double weight_variance(double logarithm, double variance, double reach);

}  // namespace vdc::direct
