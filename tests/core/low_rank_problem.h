#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor::test {

/// The product of two random non-negative factors, half of whose values are 0, plus Gaussian noise with the standard
/// deviation `noise`, clipped at 0.
Matrix makeLowRankMatrix(Index rows, Index columns, Index rank, float noise, Random random);

/// Each value is missing with this probability.
Matrix hideValues(Matrix x, float probability, Random random);

/// Owns what a FitContext refers to. Column j has the label j % 3.
struct LowRankProblem {
    LowRankProblem(const std::string& methodId, const Settings& settings, Matrix data);

    [[nodiscard]] FitContext getContext(Monitor& monitor = Monitor::silent()) const;

    Method method;
    Parameters parameters;
    Matrix x;
    std::vector<int> labels;
    Vector weights;
};

} // namespace facefactor::test
