#include "core/experiment/verification/pair_summary.h"

#include "core/base/parallel.h"

namespace facefactor {

std::vector<ReportedPoint> computeReportedPoints(const RankedPairs& ranked,
                                                 const std::vector<double>& falseAcceptRates) {
    const auto& [matedScores, nonMatedScores] = ranked.getScores();
    std::vector<ReportedPoint> points;
    if (matedScores.empty() || nonMatedScores.empty())
        return points;
    for (const double rate : falseAcceptRates) {
        const float threshold = computeThresholdAtRate(nonMatedScores, rate);
        points.push_back(
            {rate, threshold, 1 - ranked.countRejected(true, threshold) / static_cast<double>(matedScores.size())});
    }
    return points;
}

PairSummary summarizePairs(const RankedPairs& ranked, const std::vector<double>& falseAcceptRates) {
    const auto& [matedScores, nonMatedScores] = ranked.getScores();
    PairSummary summary{static_cast<int>(matedScores.size()), static_cast<int>(nonMatedScores.size())};
    summary.metrics = computeVerificationMetrics(ranked.getScores());
    summary.points = computeReportedPoints(ranked, falseAcceptRates);

    std::vector<ComparisonScores> folds;
    for (const ScoredPair& pair : ranked.getPairs()) {
        if (pair.fold >= std::ssize(folds))
            folds.resize(pair.fold + 1);
        (pair.isMated ? folds[pair.fold].matedScores : folds[pair.fold].nonMatedScores).push_back(pair.score);
    }
    std::erase_if(folds, [](const auto& fold) { return fold.matedScores.empty() && fold.nonMatedScores.empty(); });
    summary.foldCount = static_cast<int>(folds.size());
    std::vector<VerificationMetrics> foldMetrics(folds.size());
    parallelFor(summary.foldCount, [&](Index fold) {
        foldMetrics[fold] = folds.size() == 1 ? summary.metrics : computeVerificationMetrics(std::move(folds[fold]));
    });
    for (const VerificationMetrics& metrics : foldMetrics) {
        if (metrics.auc && metrics.equalErrorRate) {
            summary.foldAucs.push_back(*metrics.auc);
            summary.foldEqualErrorRates.push_back(*metrics.equalErrorRate);
        }
    }
    return summary;
}

} // namespace facefactor
