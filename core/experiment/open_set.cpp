#include "core/experiment/open_set.h"

#include <algorithm>

namespace facefactor {

std::optional<OpenSetMetrics> evaluateOpenSet(const std::vector<SplitResult>& splits, double falseAcceptRate) {
    struct Attempt {
        float comparisonScore;
        int rank;
        bool isAccepted;
    };
    std::vector<Attempt> attempts;
    for (const SplitResult& split : splits) {
        const DecisionRule rule = split.threshold.makeRule(falseAcceptRate);
        const Vector comparisonScores = split.comparisonScores.value_or(Vector());
        for (Index probe = 0; probe < comparisonScores.size(); ++probe) {
            const float comparisonScore = comparisonScores(probe);
            attempts.push_back({comparisonScore, computeMatedRank(split.scores, probe),
                                rule.decide(comparisonScore) == Decision::Match});
        }
    }
    const auto nonMatedCount = static_cast<double>(std::ranges::count(attempts, 0, &Attempt::rank));
    const double matedCount = static_cast<double>(attempts.size()) - nonMatedCount;
    if (matedCount == 0 || nonMatedCount == 0)
        return std::nullopt;

    std::ranges::sort(attempts, std::greater{}, &Attempt::comparisonScore);
    const auto accept = [&](OpenSetPoint& point, const Attempt& attempt) {
        point.fpir += attempt.rank == 0 ? 1 / nonMatedCount : 0;
        point.tpir += attempt.rank == 1 ? 1 / matedCount : 0;
    };
    OpenSetMetrics result;
    OpenSetPoint cumulative;
    OpenSetPoint calibrated;
    for (const Attempt& attempt : attempts) {
        if (attempt.rank == 0)
            result.curve.push_back(cumulative);
        accept(cumulative, attempt);
        if (attempt.isAccepted)
            accept(calibrated, attempt);
    }
    result.curve.push_back(cumulative);
    if (std::ranges::all_of(splits, &DecisionThreshold::isCalibrated, &SplitResult::threshold))
        result.calibrated = calibrated;
    return result;
}

} // namespace facefactor
