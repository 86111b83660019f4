#include "app/cli/verification_output.h"

#include "app/cli/output.h"
#include "core/base/escaping.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/verification_tables.h"

namespace facefactor::cli {
namespace {

QJsonValue rateEstimateToJson(const RateEstimate& estimate) {
    if (estimate.trialCount == 0)
        return {};
    return QJsonObject{{"rate", estimate.getRate()},
                       {"count", estimate.eventCount},
                       {"trials", estimate.trialCount},
                       {"low", estimate.hasInterval() ? QJsonValue(estimate.lowerBound) : QJsonValue()},
                       {"high", estimate.hasInterval() ? QJsonValue(estimate.upperBound) : QJsonValue()}};
}

} // namespace

QJsonObject pairSummaryToJson(const PairSummary& summary) {
    QJsonArray roc;
    for (const OperatingPoint& point : summary.metrics.curve)
        roc.append(QJsonArray{point.falseMatchRate, 1 - point.falseNonMatchRate});
    QJsonObject trueAcceptRates;
    QJsonObject thresholds;
    for (const auto& [falseAcceptRate, threshold, trueAcceptRate] : summary.points) {
        trueAcceptRates.insert(toQString(toText(falseAcceptRate)), trueAcceptRate);
        thresholds.insert(toQString(toText(falseAcceptRate)), threshold);
    }
    const std::vector<double>& accuracies = summary.accuracies;
    const auto [mean, deviation] = computeMeanStd(accuracies);
    QJsonObject json{{"pairs", summary.matedCount + summary.nonMatedCount},
                     {"mated_pairs", summary.matedCount},
                     {"non_mated_pairs", summary.nonMatedCount},
                     {"accuracy_mean", accuracies.empty() ? QJsonValue() : QJsonValue(mean)},
                     {"accuracy_std", accuracies.empty() ? QJsonValue() : QJsonValue(deviation)},
                     {"accuracy_standard_error",
                      accuracies.size() < 2 ? QJsonValue() : QJsonValue(computeStandardError(accuracies))},
                     {"accuracies", toJson(accuracies)},
                     {"auc", toJson(summary.metrics.auc)},
                     {"aucs", toJson(summary.foldAucs)},
                     {"equal_error_rate", toJson(summary.metrics.equalErrorRate)},
                     {"equal_error_rates", toJson(summary.foldEqualErrorRates)},
                     {"tar_at_far", trueAcceptRates},
                     {"threshold_at_far", thresholds},
                     {"roc", roc}};
    if (summary.groups)
        json.insert("by_group", groupErrorsToJson(*summary.groups));
    return json;
}

QJsonObject groupErrorsToJson(const GroupErrors& errors) {
    QJsonArray groups;
    for (int group = 0; group < std::ssize(errors.values); ++group) {
        QJsonObject json{{"value", toQString(errors.values[group])}, {"people", errors.countSubjects(group)}};
        for (const GroupMetric metric : groupMetrics) {
            if (const std::vector<RateEstimate>& estimates = errors.get(metric).estimates; !estimates.empty())
                json.insert(getGroupMetricKey(metric), rateEstimateToJson(estimates[group]));
        }
        groups.append(json);
    }
    QJsonArray differences;
    for (const GroupMetric metric : groupMetrics) {
        if (const auto difference = errors.get(metric).difference)
            differences.append(QJsonObject{{"metric", getGroupMetricKey(metric)},
                                           {"higher", toQString(errors.values[difference->higher])},
                                           {"lower", toQString(errors.values[difference->lower])}});
    }
    return {{"attribute", toQString(errors.attribute)},
            {"threshold", errors.threshold},
            {"groups", groups},
            {"differences", differences}};
}

std::string formatGroupErrors(const GroupErrors& errors) {
    return formatAlignedTable(makeGroupTable(errors)) + toSingleLine(describeGroupDifferences(errors)) + "\n";
}

} // namespace facefactor::cli
