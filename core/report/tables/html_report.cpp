#include "core/report/tables/html_report.h"

#include "core/base/escaping.h"
#include "core/experiment/sweep/significance.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/sweep_charts.h"
#include "core/report/figures/layout.h"
#include "core/report/figures/svg.h"
#include "core/report/tables/sweep_tables.h"

#include <format>

namespace facefactor {
namespace {

constexpr const char* reportStyle = R"(
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: white; max-width: 66em; margin: 2em auto;
       padding: 0 1em }
h2, figcaption { font-size: 1em; font-weight: 600; margin: 1.6em 0 .4em }
section { overflow-x: auto }
table { border-collapse: collapse; font-size: .9em; font-variant-numeric: tabular-nums }
th, td { border-bottom: 1px solid #ddd; padding: .25em .7em; text-align: left; vertical-align: top }
figure { display: inline-block; width: 32em; max-width: 100%; margin: 0; vertical-align: top }
svg { width: 96%; height: auto }
)";

std::string formatHtmlTable(const TextTable& table) {
    std::string html = std::format("<section><h2>{}</h2><table>\n", escapeHtml(table.title));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        html += "<tr>";
        for (const auto& text : formatRow(table, row, escapeHtml, "<strong>", "</strong>"))
            html += std::format("<{0}>{1}</{0}>", row == 0 ? "th" : "td", text);
        html += "</tr>\n";
    }
    return html + "</table></section>\n";
}

std::string formatCaptionedFigure(const std::string& caption, const auto& chart) {
    constexpr double width = 300;
    return std::format("<figure><figcaption>{}</figcaption>{}</figure>\n", escapeHtml(caption),
                       toSvg(layOutFigure(chart, width), toQString(caption)));
}

std::string formatHtmlFigure(const std::string& title, const CurveChart& chart) {
    return formatCaptionedFigure(title + ": " + chart.caption, chart);
}

/// Accuracy or NMI along the last axis for each combination of the others; then CMC, ROC and DET at the best point.
std::string formatReportFigures(const SweepResults& sweep) {
    const auto best = findBestCell(sweep);
    if (!best)
        return {};
    const auto& axes = sweep.experiment.axes;
    const int last = static_cast<int>(axes.size()) - 1;
    std::string html;
    for (const DatasetComparison& comparison : listDatasetComparisons(sweep))
        html += formatCaptionedFigure("Mean ranks over the datasets" +
                                          (comparison.pointTitle.empty() ? "" : " at " + comparison.pointTitle),
                                      makeRankDiagram(formatMethodTitles(sweep), comparison.friedman));
    if (sweep.experiment.clustering) {
        const int step = axes.empty() ? 1 : static_cast<int>(axes.back().values.size());
        for (int point = 0; point < countGridPoints(sweep.experiment); point += step)
            html += formatHtmlFigure("NMI", makeMetricChart(sweep, point, last, SweepMetric::Nmi));
        return html;
    }
    for (int point = 0; last >= 0 && point < countGridPoints(sweep.experiment);
         point += static_cast<int>(axes[last].values.size()))
        html += formatHtmlFigure(sweep.experiment.verification ? "AUC" : "Accuracy",
                                 makeMetricChart(sweep, point, last, SweepMetric::Accuracy));
    if (const std::string attribute = resolveBreakdownAttribute(sweep); !attribute.empty())
        html += formatHtmlFigure("Accuracy by " + attribute, makeBreakdownChart(sweep, *best, attribute));
    if (const CurveChart errors = makeTrainingErrorChart(sweep, *best, false); !errors.curves.empty())
        html += formatHtmlFigure("Convergence", errors);
    if (!sweep.experiment.verification)
        html += formatHtmlFigure("CMC", makeScoreChart(sweep, *best, ScoreCurve::Cmc));
    return html + formatHtmlFigure("ROC", makeScoreChart(sweep, *best, ScoreCurve::Roc)) +
           formatHtmlFigure("DET", makeScoreChart(sweep, *best, ScoreCurve::Det));
}

} // namespace

std::string formatHtmlReport(const SweepResults& sweep) {
    std::string html = std::format("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>"
                                   "<meta name=\"viewport\" content=\"width=device-width\"/><title>{0}</title>"
                                   "<style>{1}</style></head>\n<body><h1>{0}</h1>\n",
                                   escapeHtml(formatReportTitle(sweep)), reportStyle);
    const auto tables = makeReportTables(sweep);
    for (const TextTable& table : tables)
        html += formatHtmlTable(table) + (&table == &tables.front() ? formatReportFigures(sweep) : "");
    return html + "</body></html>\n";
}

} // namespace facefactor
