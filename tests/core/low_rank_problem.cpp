#include "tests/core/low_rank_problem.h"

#include "core/base/registry.h"

namespace facefactor::test {

Matrix makeLowRankMatrix(Index rows, Index columns, Index rank, float noise, Random random) {
    const Matrix w = (2 * random.drawUniformMatrix(rows, rank).array() - 1).max(0.0F);
    const Matrix h = (2 * random.drawUniformMatrix(rank, columns).array() - 1).max(0.0F);
    return (w * h + noise * random.drawNormalMatrix(rows, columns)).cwiseMax(0.0F);
}

Matrix hideValues(Matrix x, float probability, Random random) {
    for (float& value : x.reshaped())
        value = random.uniform() < probability ? missingValue : value;
    return x;
}

LowRankProblem::LowRankProblem(const std::string& methodId, const Settings& settings, Matrix data)
    : method(findById(getDecompositionMethods(), methodId, "method", "method")),
      parameters(method.parameters, settings), x(std::move(data)), weights(Vector::Ones(x.cols())) {
    for (int j = 0; j < x.cols(); ++j)
        labels.push_back(j % 3);
}

FitContext LowRankProblem::getContext(Monitor& monitor) const {
    return {x, {1, static_cast<int>(x.rows())}, labels, 3, weights, parameters, Random(1).makeStream("fit"), monitor};
}

} // namespace facefactor::test
