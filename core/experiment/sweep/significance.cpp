#include "core/experiment/sweep/significance.h"

#include "core/base/error.h"
#include "core/experiment/sweep/cell_queries.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

void addHolmPValues(const std::vector<PValues*>& family) {
    std::vector<std::optional<double>> unadjusted(family.size());
    std::ranges::transform(family, unadjusted.begin(), &PValues::unadjusted);
    for (const auto& [member, adjusted] : std::views::zip(family, applyHolmCorrection(unadjusted)))
        member->holm = adjusted;
}

/// Each image counts once, by its first test, because repeated tests of one image are not independent.
double runMcNemarTestOnCells(const CellResult& first, const CellResult& second) {
    int onlyFirstCount = 0;
    int onlySecondCount = 0;
    for (const auto& [isFirstCorrect, isSecondCorrect] :
         std::views::zip(first.predictions.isFirstTestCorrect, second.predictions.isFirstTestCorrect)) {
        onlyFirstCount += isFirstCorrect == true && isSecondCorrect == false ? 1 : 0;
        onlySecondCount += isFirstCorrect == false && isSecondCorrect == true ? 1 : 0;
    }
    return runMcNemarTest(onlyFirstCount, onlySecondCount);
}

std::optional<CellComparison> compareCellPair(const SweepResults& sweep, int cell, int referenceCell) {
    const CellResult* result = findTestedResult(sweep, cell);
    const CellResult* reference = findTestedResult(sweep, referenceCell);
    const auto hasSameTestSet = [](const SplitResult& a, const SplitResult& b) { return a.split.test == b.split.test; };
    if (cell == referenceCell || result == nullptr || reference == nullptr ||
        result->accuracies.size() != reference->accuracies.size() ||
        !std::ranges::equal(result->splits, reference->splits, hasSameTestSet))
        return std::nullopt;
    const PValues tTest{
        compareCells(*result, *reference).transform([](const PairedTTestResult& test) { return test.pValue; })};
    const PValues wilcoxon{result->accuracies.size() > 1
                               ? std::optional(runWilcoxonTest(result->accuracies, reference->accuracies))
                               : std::nullopt};
    return CellComparison{referenceCell,
                          result->summary.accuracy.mean - reference->summary.accuracy.mean,
                          {tTest, wilcoxon, PValues{runMcNemarTestOnCells(*result, *reference)}}};
}

int countPointsPerDataset(const SweepResults& sweep) {
    return countGridPoints(sweep.experiment) / static_cast<int>(sweep.otherDatasets.size() + 1);
}

} // namespace

const PairedTestSpec& getPairedTestSpec(PairedTest test) {
    return pairedTestSpecs.at(static_cast<std::size_t>(test));
}

PairedTest parsePairedTest(std::string_view id) {
    Strings ids;
    for (const PairedTestSpec& spec : pairedTestSpecs) {
        if (toLowerAscii(trimWhitespace(id)) == spec.id)
            return spec.test;
        ids.emplace_back(spec.id);
    }
    throw Error(std::format("'marks' is '{}', but must be one of: {}.", id, joinText(ids, ", ")), "marks");
}

std::optional<int> findReferenceMethod(const Experiment& experiment) {
    const std::string& name = experiment.significance.referenceMethod;
    if (name.empty())
        return std::nullopt;
    Strings labels;
    Indices methodsWithId;
    for (int index = 0; const SweepMethod& method : experiment.methods) {
        if (labels.emplace_back(formatLabel(method)) == name)
            return index;
        if (method.pipeline.method == toLowerAscii(trimWhitespace(name)))
            methodsWithId.push_back(index);
        ++index;
    }
    if (methodsWithId.size() != 1)
        throw Error(
            std::format("'against' is '{}', but must be the label or id of exactly one method. Choose from: {}.", name,
                        joinText(labels, "; ")),
            "against");
    return methodsWithId.front();
}

std::vector<std::optional<CellComparison>> compareWithReference(const SweepResults& sweep) {
    std::vector<std::optional<CellComparison>> comparisons(sweep.cells.size());
    const std::optional<int> referenceMethod = findReferenceMethod(sweep.experiment);
    const int pointCount = countGridPoints(sweep.experiment);
    for (int point = 0; point < pointCount && !sweep.cells.empty(); ++point) {
        const int referenceCell = referenceMethod ? getMethodCellIndex(sweep, point, *referenceMethod)
                                                  : findBestCell(sweep, point).value_or(-1);
        std::array<std::vector<PValues*>, pairedTestSpecs.size()> families;
        for (int cell = point; cell < std::ssize(sweep.cells); cell += pointCount) {
            auto& comparison = comparisons[cell] = compareCellPair(sweep, cell, referenceCell);
            for (std::size_t test = 0; comparison && test < families.size(); ++test)
                families.at(test).push_back(&comparison->pValues.at(test));
        }
        std::ranges::for_each(families, addHolmPValues);
    }
    return comparisons;
}

PairedTest resolveMarkingTest(const SweepResults& sweep) {
    const bool hasSeveralSplits = std::ranges::any_of(
        sweep.results, [](const SharedCellResult& result) { return result && result->accuracies.size() > 1; });
    return sweep.experiment.significance.markingTest.value_or(hasSeveralSplits ? PairedTest::CorrectedT
                                                                               : PairedTest::McNemar);
}

std::optional<DatasetComparison> compareAcrossDatasets(const SweepResults& sweep, int cell) {
    const Experiment& experiment = sweep.experiment;
    const auto methodCount = static_cast<int>(experiment.methods.size());
    if (sweep.otherDatasets.empty() || methodCount < 2)
        return std::nullopt;
    DatasetComparison comparison{.datasetCount = static_cast<int>(sweep.otherDatasets.size()) + 1};
    std::vector<std::vector<double>> meansByDataset(comparison.datasetCount);
    std::vector<std::vector<double>> meansByMethod(methodCount);
    Indices position = sweep.cells[cell].position;
    for (int datasetIndex = 0; datasetIndex < comparison.datasetCount; ++datasetIndex) {
        position.front() = datasetIndex;
        for (int method = 0; method < methodCount; ++method) {
            const auto metric = computePrimaryMetric(sweep, computeCellIndex(experiment, method, position));
            if (!metric)
                return std::nullopt;
            meansByDataset[datasetIndex].push_back(metric->mean);
            meansByMethod[method].push_back(metric->mean);
        }
    }
    Strings parts;
    for (const auto& [sweepAxis, valueIndex] : std::views::zip(experiment.axes, position) | std::views::drop(1))
        parts.push_back(getAxisTitle(sweepAxis) + ": " + sweepAxis.values[valueIndex]);
    comparison.pointTitle = joinText(parts, ", ");
    comparison.friedman = runFriedmanTest(meansByDataset);
    const std::vector<double>& ranks = comparison.friedman.meanRanks;
    comparison.referenceMethod =
        findReferenceMethod(experiment).value_or(static_cast<int>(std::ranges::min_element(ranks) - ranks.begin()));
    comparison.wilcoxon.resize(methodCount);
    std::vector<PValues*> family;
    for (int method = 0; method < methodCount; ++method) {
        if (method == comparison.referenceMethod)
            continue;
        family.push_back(&comparison.wilcoxon[method]);
        family.back()->unadjusted = runWilcoxonTest(meansByMethod[method], meansByMethod[comparison.referenceMethod]);
    }
    addHolmPValues(family);
    return comparison;
}

std::vector<DatasetComparison> listDatasetComparisons(const SweepResults& sweep) {
    std::vector<DatasetComparison> comparisons;
    for (int point = 0; point < countPointsPerDataset(sweep); ++point) {
        if (auto comparison = compareAcrossDatasets(sweep, point))
            comparisons.push_back(std::move(*comparison));
    }
    return comparisons;
}

} // namespace facefactor
