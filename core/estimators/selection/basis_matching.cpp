#include "core/estimators/selection/basis_matching.h"

#include "core/estimators/metrics/assignment.h"
#include "core/linalg/product.h"

#include <algorithm>

namespace facefactor {
namespace {

Matrix standardizeColumns(const Matrix& x) {
    return normalizeColumns(x.rowwise() - x.colwise().mean());
}

} // namespace

BasisMatching matchBases(const Matrix& reference, const Matrix& other, bool ignoresSign) {
    Matrix correlations = multiply(transposeView(standardizeColumns(reference)), standardizeColumns(other));
    if (ignoresSign)
        correlations = correlations.cwiseAbs();
    // Positive weights make the matching complete. Their step is below the correlations' rounding error.
    constexpr float weightScale = 1 << 22;
    std::vector<WeightedRows> table(reference.cols());
    for (Index k = 0; k < reference.cols(); ++k) {
        for (int basis = 0; basis < other.cols(); ++basis)
            table[k].emplace_back(basis, static_cast<int>(weightScale * (2 + correlations(k, basis))));
    }
    static_assert(unmatched == unassigned);
    BasisMatching matching{solveAssignment(table, static_cast<int>(other.cols())), Vector::Zero(reference.cols())};
    for (Index k = 0; k < reference.cols(); ++k) {
        if (matching.indices[k] != unmatched)
            matching.correlations(k) = std::min(correlations(k, matching.indices[k]), 1.0F);
    }
    return matching;
}

} // namespace facefactor
