#pragma once

#include "core/experiment/verification/pair_summary.h"
#include "core/io/storage/manifest.h"

// Serialization of a verification cell in a result directory.
namespace facefactor::stored {

void fields(Is<OperatingPoint> auto& point, auto&& visit) {
    visit("false_match_rate", point.falseMatchRate);
    visit("false_non_match_rate", point.falseNonMatchRate);
}

void fields(Is<ReportedPoint> auto& point, auto&& visit) {
    visit("false_accept_rate", point.falseAcceptRate);
    visit("threshold", point.threshold);
    visit("true_accept_rate", point.trueAcceptRate);
}

void fields(Is<RateEstimate> auto& estimate, auto&& visit) {
    visit("trials", estimate.trialCount);
    visit("events", estimate.eventCount);
    visit("people", estimate.subjectCount);
    visit("effective_trials", estimate.effectiveCount);
    visit("low", estimate.lowerBound);
    visit("high", estimate.upperBound);
}

/// The differences are not stored; testGroupDifferences() restores them.
void fields(Is<GroupErrors> auto& errors, auto&& visit) {
    visit("attribute", errors.attribute);
    visit("values", errors.values);
    visit("threshold", errors.threshold);
    for (const GroupMetric metric : groupMetrics)
        visit(getGroupMetricKey(metric), errors.metrics.at(static_cast<std::size_t>(metric)).estimates);
}

void fields(Is<PairSummary> auto& summary, auto&& visit) {
    visit("mated", summary.matedCount);
    visit("non_mated", summary.nonMatedCount);
    visit("skipped", summary.skippedCount);
    visit("folds", summary.foldCount);
    visit("curve", summary.metrics.curve);
    visit("equal_error_rate", summary.metrics.equalErrorRate);
    visit("auc", summary.metrics.auc);
    visit("points", summary.points);
    visit("fold_aucs", summary.foldAucs);
    visit("fold_equal_error_rates", summary.foldEqualErrorRates);
    visit("accuracies", summary.accuracies);
    visit("groups", summary.groups);
    visit("resolved", summary.resolvedSettings);
}

/// Throws an Error if an entry is missing or its length is inconsistent.
inline PairSummary decodePairSummary(const QJsonValue& json) {
    PairSummary summary;
    decodeEntry(summary, json, "pairs", {});
    if (summary.groups) {
        for (const GroupMetricResult& metric : summary.groups->metrics)
            requireEntry(metric.estimates.empty() || metric.estimates.size() == summary.groups->values.size(),
                         "pairs/groups");
        testGroupDifferences(*summary.groups);
    }
    return summary;
}

} // namespace facefactor::stored
