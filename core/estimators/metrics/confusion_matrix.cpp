#include "core/estimators/metrics/confusion_matrix.h"

namespace facefactor {

int predictClass(const ScoreMatrix& scores, Index probe) {
    const auto best = findTopIndices(scores.values.col(probe), 2);
    const bool isTied = best.size() > 1 && scores.values(best[0], probe) == scores.values(best[1], probe);
    return isTied && best[0] == scores.trueLabels[probe] ? best[1] : best[0];
}

} // namespace facefactor
