#include "ui/models/sweep_summaries.h"

#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/io/files/qt_text.h"
#include "core/report/inspection/error_kind.h"
#include "core/report/tables/class_tables.h"

#include <QCoreApplication>

namespace facefactor {
namespace {

struct SweepText {
    Q_DECLARE_TR_FUNCTIONS(SweepText)
};

QString formatPercentage(double rate) {
    return QString::number(100 * rate, 'f', 1);
}

QString summarizeClusteringMetrics(const CellResult& result) {
    QStringList parts;
    for (const ClusteringMetricSpec& measure : clusteringMetricSpecs) {
        const auto [mean, deviation] = computeMeanStd(result.clusteringMetrics, measure.value);
        parts << SweepText::tr("%1 %2% ± %3 (pixels %4%)")
                     .arg(measure.title, formatPercentage(mean), formatPercentage(deviation),
                          formatPercentage(computeMeanStd(result.baselineClusteringMetrics, measure.value).mean));
    }
    return parts.join(" · ") + " · " + toQString(formatCount(std::ssize(result.clusterings), "seed", "seeds"));
}

QString summarizePairMetrics(const PairSummary& summary) {
    QStringList parts{toQString(formatCount(summary.matedCount + summary.nonMatedCount, "pair", "pairs"))};
    if (const std::vector<double>& accuracies = summary.accuracies; accuracies.size() > 1)
        parts << SweepText::tr("accuracy %1% ± %2 (standard error)")
                     .arg(formatPercentage(computeMeanStd(accuracies).mean),
                          formatPercentage(computeStandardError(accuracies)));
    for (const ReportedPoint& point : summary.points) {
        if (summary.isResolvable(point))
            parts << SweepText::tr("TAR %1% at FAR %2%")
                         .arg(formatPercentage(point.trueAcceptRate))
                         .arg(100 * point.falseAcceptRate);
    }
    return parts.join(" · ");
}

} // namespace

QString formatCellSummary(const SweepResults& sweep, int cell) {
    const SharedCellResult& result = sweep.results[cell];
    if (!result)
        return SweepText::tr("This cell has not run yet.");
    if (result->hasFailed())
        return SweepText::tr("Failed: %1").arg(toQString(result->failure));
    QStringList parts;
    const auto& [mean, deviation] = result->summary.accuracy;
    if (result->isClustering())
        parts << summarizeClusteringMetrics(*result);
    else if (result->pairSummary)
        parts << summarizePairMetrics(*result->pairSummary);
    else if (const auto splits = result->accuracies.size(); splits > 1)
        parts << SweepText::tr("Accuracy %1% ± %2 over %3 splits")
                     .arg(formatPercentage(mean), formatPercentage(deviation), QString::number(splits));
    else
        parts << (splits == 1 ? SweepText::tr("Accuracy %1% on one split").arg(formatPercentage(mean))
                              : SweepText::tr("Nobody was tested"));
    if (const auto& pixels = result->summary.baseline)
        parts << SweepText::tr("pixel baseline %1%").arg(formatPercentage(pixels->mean));
    if (!sweep.dataset->targetAttribute.empty() && !result->accuracies.empty())
        parts << toQString(describeClassificationMetrics(result->predictions.metrics));
    if (const auto published = sweep.cells[cell].published)
        parts << (result->isClustering() ? SweepText::tr("published NMI %1%") : SweepText::tr("published %1%"))
                     .arg(formatPercentage(*published));
    if (const auto rate = result->verification.equalErrorRate)
        parts << SweepText::tr("equal error rate %1%").arg(100 * *rate, 0, 'f', 2);
    if (const auto error = result->reconstructionError) {
        const ErrorKind kind = classifyReconstructionError(findMethod(sweep.cells[cell].pipeline.method));
        parts << (kind == ErrorKind::Pixel ? SweepText::tr("pixel error %1") : SweepText::tr("feature-space error %1"))
                     .arg(*error, 0, 'g', 3);
    }
    parts << SweepText::tr("%1 s a fit").arg(result->fitSeconds, 0, 'f', 3);
    if (const std::string resolved = describeResolvedSettings(listResolvedSettings(sweep, cell)); !resolved.empty())
        parts << SweepText::tr("auto became %1").arg(toQString(resolved));
    return parts.join(" · ");
}

QString describeComparison(const SweepResults& sweep, int cell, int other) {
    if (findTestedResult(sweep, cell) == nullptr || findTestedResult(sweep, other) == nullptr)
        return {};
    const auto test = compareCells(*sweep.results[cell], *sweep.results[other]);
    if (!test)
        return SweepText::tr(
            "It takes more splits to tell whether a difference is significant. Repeat a random split more often.");
    const QString first = toQString(formatMethodLabel(sweep, cell));
    const QString second = toQString(formatMethodLabel(sweep, other));
    if (std::abs(test->meanDifference) < 1e-9)
        return SweepText::tr("%1 and %2 are equally accurate on these splits.").arg(first, second);
    const QString lead = test->meanDifference > 0 ? SweepText::tr("%1 is %2 points ahead of %3")
                                                  : SweepText::tr("%1 is %2 points behind %3");
    const QString decisionText = test->isSignificant() ? SweepText::tr(", which is significant (%1).")
                                                       : SweepText::tr(", which is not significant (%1).");
    QString pValueText = test->pValue < 0.001 ? "p < 0.001" : "p = " + QString::number(test->pValue, 'f', 3);
    if (sweep.experiment.methods.size() > 2)
        pValueText = SweepText::tr("%1, before Holm's correction").arg(pValueText);
    return lead.arg(first, QString::number(100 * std::abs(test->meanDifference), 'f', 2), second) +
           decisionText.arg(pValueText);
}

QString formatProgress(const SweepResults& sweep) {
    const auto failed =
        std::ranges::count_if(sweep.results, [](const auto& result) { return result && result->hasFailed(); });
    const QString done = SweepText::tr("%1 of %2 cells done")
                             .arg(std::ssize(sweep.cells) - countPendingCells(sweep))
                             .arg(sweep.cells.size());
    return failed == 0 ? done : SweepText::tr("%1 · %2 failed").arg(done).arg(failed);
}

} // namespace facefactor
