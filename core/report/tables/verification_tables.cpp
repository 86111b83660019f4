#include "core/report/tables/verification_tables.h"

#include "core/base/cancellation.h"
#include "core/base/escaping.h"
#include "core/report/charts/verification_charts.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <ranges>

namespace facefactor {
namespace {

constexpr const char* pairScoreHeader = "first,second,mated,score,fold\n";

std::string formatRateInterval(const RateEstimate& estimate) {
    if (estimate.trialCount == 0)
        return "";
    return formatRatePercent(estimate.getRate()) +
           (estimate.hasInterval() ? std::format(" ({}–{})", formatRatePercent(estimate.lowerBound),
                                                 formatRatePercent(estimate.upperBound))
                                   : std::format(" ({} of {})", estimate.eventCount, estimate.trialCount));
}

} // namespace

const FileType pairScoreFiles{"a list of pair scores",
                              [](const std::filesystem::path& path) { return fileStartsWith(path, pairScoreHeader); }};

void exportPairScores(const std::filesystem::path& path, const PairRun& run) {
    constexpr std::size_t bufferBytes = 1 << 20;
    Strings names;
    for (const Sample& sample : run.dataset->samples)
        names.push_back(escapeCsv(sample.name));
    writeAtomically(path, [&](QIODevice& device) {
        std::string buffer = pairScoreHeader;
        for (const auto& [score, isMated, fold, first, second] : run.pairs.getPairs()) {
            std::format_to(std::back_inserter(buffer), "{},{},{:d},", names[first], names[second], isMated);
            std::format_to(std::back_inserter(buffer), "{},{}\n",
                           score == misrankedScore ? -std::numeric_limits<float>::infinity() : score, fold + 1);
            if (buffer.size() >= bufferBytes) {
                throwIfCanceled();
                device.write(buffer.data(), std::ssize(buffer));
                buffer.clear();
            }
        }
        device.write(buffer.data(), std::ssize(buffer));
    });
}

std::string formatRatePercent(double rate) {
    return std::format("{:.{}f}", 100 * rate, rate > 0 && rate < 0.001 ? 4 : 2);
}

std::string formatReportedRateTitle(double falseAcceptRate) {
    return std::format("TAR at FAR {:g}%", 100 * falseAcceptRate);
}

TextTable makePairSummaryTable(const PairSummary& summary) {
    TextTable table{"Verification", {{"Metric", "Value"}}};
    const auto addRow = [&](std::string name, std::string value) {
        table.rows.push_back({std::move(name), std::move(value)});
    };
    addRow("Pairs",
           std::format("{} in {}: {} mated, {} non-mated", summary.matedCount + summary.nonMatedCount,
                       formatCount(summary.foldCount, "fold", "folds"), summary.matedCount, summary.nonMatedCount));
    if (summary.skippedCount > 0)
        addRow("Skipped", formatCount(summary.skippedCount, "pair", "pairs"));
    if (const std::vector<double>& accuracies = summary.accuracies; !accuracies.empty())
        addRow("Accuracy", formatRatePercent(computeMeanStd(accuracies).mean) + "%" +
                               (accuracies.size() > 1 ? std::format(" ± {:.2f} (standard error, by LFW's protocol)",
                                                                    100 * computeStandardError(accuracies))
                                                      : ""));
    if (const auto auc = summary.metrics.auc)
        addRow("AUC", std::format("{:.4f}", *auc));
    if (const auto rate = summary.metrics.equalErrorRate)
        addRow("EER", formatRatePercent(*rate) + "%");
    for (const ReportedPoint& point : summary.points)
        addRow(formatReportedRateTitle(point.falseAcceptRate),
               std::format("{}% at threshold {:.4f}{}", formatRatePercent(point.trueAcceptRate), point.threshold,
                           summary.isResolvable(point) ? "" : " (too few non-mated pairs)"));
    return table;
}

TextTable makeGroupTable(const GroupErrors& errors) {
    TextTable table{
        std::format("Errors by {} in percent at threshold {:.4g}, with 95% intervals from resampling people",
                    errors.attribute, errors.threshold),
        {{errors.attribute, "People"}}};
    for (int group = 0; group < std::ssize(errors.values); ++group)
        table.rows.push_back({errors.values[group], std::to_string(errors.countSubjects(group))});
    for (const GroupMetric metric : groupMetrics) {
        const auto& [estimates, difference] = errors.get(metric);
        if (estimates.empty())
            continue;
        table.rows.front().emplace_back(getGroupMetricTitle(metric));
        for (const auto& [group, estimate] : std::views::enumerate(estimates)) {
            const bool isMarked = difference && (difference->higher == group || difference->lower == group);
            table.rows[group + 1].push_back(formatRateInterval(estimate) + (isMarked ? " *" : ""));
        }
    }
    return table;
}

std::string describeGroupDifferences(const GroupErrors& errors) {
    Strings clauses;
    bool isTestable = false;
    for (const GroupMetric metric : groupMetrics) {
        const auto& [estimates, difference] = errors.get(metric);
        isTestable = isTestable || std::ranges::count_if(estimates, &RateEstimate::hasInterval) > 1;
        if (difference)
            clauses.push_back(std::format(
                "{} {}% for {} against {}% for {}", toLowerAscii(getGroupMetricTitle(metric)),
                formatRatePercent(estimates[difference->higher].getRate()), errors.values[difference->higher],
                formatRatePercent(estimates[difference->lower].getRate()), errors.values[difference->lower]));
    }
    if (!clauses.empty())
        return std::format("Significant at 0.05 (*): {}.", joinText(clauses, "; "));
    return isTestable ? std::format("No difference by {} is significant at 0.05.", errors.attribute)
                      : "No difference is tested, which takes two groups of at least two people each.";
}

} // namespace facefactor
