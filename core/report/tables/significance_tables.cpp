#include "core/report/tables/significance_tables.h"

#include "core/experiment/sweep/cell_queries.h"

#include <cmath>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

std::string formatPValue(const std::optional<double>& pValue) {
    constexpr double minPrintedValue = 1e-4;
    return !pValue ? "" : *pValue < minPrintedValue ? "<0.0001" : std::format("{:.4f}", *pValue);
}

/// The unadjusted p-value, and the adjusted one with its mark.
Strings formatPValuePair(const PValues& pValues) {
    return {formatPValue(pValues.unadjusted),
            formatPValue(pValues.holm) + std::string(pValues.isSignificant() ? 1 : 0, significanceMark)};
}

std::string describeReference(const SweepResults& sweep) {
    const auto method = findReferenceMethod(sweep.experiment);
    return method ? makeMethodTitle(sweep, *method) : "the best method";
}

} // namespace

TextTable makePairedTestTable(const SweepResults& sweep) {
    const Experiment& experiment = sweep.experiment;
    const bool hasFixedReference = !experiment.significance.referenceMethod.empty();
    TextTable table{std::format("Tests against {}: the difference in points of accuracy, and two-sided p-values before "
                                "and after Holm's correction. {} marks p < {}",
                                describeReference(sweep), significanceMark, significanceLevel),
                    {{}}};
    Strings headings = std::ranges::to<Strings>(experiment.axes | std::views::transform(getAxisTitle));
    headings.emplace_back("Method");
    if (!hasFixedReference)
        headings.emplace_back("Against");
    table.labelColumnCount = headings.size();
    headings.emplace_back("Difference");
    for (const PairedTestSpec& spec : pairedTestSpecs)
        headings.insert(headings.end(), {spec.title, "Holm"});
    table.rows.front() = std::move(headings);

    const Strings titles = formatMethodTitles(sweep);
    const auto comparisons = compareWithReference(sweep);
    const int pointCount = countGridPoints(experiment);
    for (int point = 0; point < pointCount; ++point) {
        for (int cell = point; cell < std::ssize(sweep.cells); cell += pointCount) {
            const std::optional<CellComparison>& comparison = comparisons[cell];
            if (!comparison)
                continue;
            Strings& row = table.rows.emplace_back();
            for (const auto& [sweepAxis, valueIndex] : std::views::zip(experiment.axes, sweep.cells[cell].position))
                row.push_back(sweepAxis.values[valueIndex]);
            row.push_back(titles[sweep.cells[cell].method]);
            if (!hasFixedReference)
                row.push_back(titles[sweep.cells[comparison->referenceCell].method]);
            // Adding 0 turns a difference that rounds to -0 into 0.
            row.push_back(std::format("{:.2f}", std::round(1e4 * comparison->meanDifference) / 100 + 0.0));
            for (const PValues& pValues : comparison->pValues)
                row.append_range(formatPValuePair(pValues));
        }
    }
    return table;
}

TextTable makeDatasetComparisonTable(const SweepResults& sweep, const DatasetComparison& comparison) {
    const Strings titles = formatMethodTitles(sweep);
    const FriedmanTestResult& friedman = comparison.friedman;
    TextTable table{std::format("Over {} datasets{}: Friedman's chi-squared is {:.2f}, p = {:.2g}; Nemenyi's critical "
                                "difference is {:.2f}. Wilcoxon's test is against {}",
                                comparison.datasetCount,
                                comparison.pointTitle.empty() ? "" : " (" + comparison.pointTitle + ")",
                                friedman.statistic, friedman.pValue, friedman.criticalDifference,
                                titles[comparison.referenceMethod]),
                    {{"Method", "Mean rank", "Wilcoxon", "Holm"}}};
    for (const auto& [title, rank, pValues] : std::views::zip(titles, friedman.meanRanks, comparison.wilcoxon))
        table.rows.emplace_back(Strings{title, std::format("{:.2f}", rank)}).append_range(formatPValuePair(pValues));
    return table;
}

std::vector<TextTable> makeSignificanceTables(const SweepResults& sweep) {
    std::vector<TextTable> tables;
    if (TextTable table = makePairedTestTable(sweep); table.rows.size() > 1)
        tables.push_back(std::move(table));
    for (const DatasetComparison& comparison : listDatasetComparisons(sweep))
        tables.push_back(makeDatasetComparisonTable(sweep, comparison));
    return tables;
}

std::string describeSignificanceMark(const SweepResults& sweep) {
    return std::format("{} differs from {} at p < {} ({} test, with Holm's correction in each row)", significanceMark,
                       describeReference(sweep), significanceLevel, getPairedTestSpec(resolveMarkingTest(sweep)).title);
}

} // namespace facefactor
