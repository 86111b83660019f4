#include "core/experiment/sweep/sweep_results.h"

#include "core/base/error.h"
#include "core/data/attributes.h"
#include "core/data/predefined_splits.h"
#include "core/data/prediction_task.h"
#include "core/experiment/breakdown.h"
#include "core/experiment/sweep/significance.h"
#include "core/experiment/sweep/verification_cells.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace facefactor {

namespace {

void addSplitHashes(SweepResults& sweep) {
    const SplitPlan& plan = sweep.experiment.protocol.split;
    if (!isPredefinedSplit(plan.type) || sweep.experiment.clustering)
        return;
    Strings splitHashes;
    for (const SweepDataset& entry : listSweepDatasets(sweep)) {
        std::uint64_t hash = 0;
        for (const Split& split : makePredefinedSplits(*entry.dataset, plan))
            hash = hashBytes(joinNumbers(split.train, ",") + ";" + joinNumbers(split.test, ","), hash);
        splitHashes.push_back(std::to_string(hash));
    }
    for (int index = 0; Cell& cell : sweep.cells) {
        cell.splitHash = splitHashes[cell.datasetIndex];
        cell.key = computeCellKey(cell, getCellFingerprint(sweep, index++));
    }
}

/// Applies the experiment's prediction task. Throws an Error if `dataset` lacks the labels or attributes that it needs.
std::shared_ptr<const Dataset> prepareSweepDataset(const Experiment& experiment,
                                                   const std::shared_ptr<const Dataset>& dataset) {
    const auto isScored = [](const Sample& sample) { return !sample.isExcluded && sample.person != unlabeled; };
    if (experiment.clustering && std::ranges::none_of(dataset->samples, isScored))
        throw Error("An experiment scores its groups against labels, and this dataset has none. The command 'cluster' "
                    "and Sort by person need no labels.",
                    field::dataset);
    if (!experiment.clustering && !experiment.breakdownAttribute.empty())
        findAttribute(*dataset, experiment.breakdownAttribute, "by");
    return applyPredictionTask(dataset, experiment.protocol.split);
}

/// Numbers a name that an earlier dataset has, so that the rows of a table are distinct.
void makeNamesDistinct(std::vector<std::shared_ptr<const Dataset>>& datasets) {
    Strings names;
    for (auto& dataset : datasets) {
        std::string name = dataset->name;
        for (int number = 2; std::ranges::contains(names, name); ++number)
            name = std::format("{} ({})", dataset->name, number);
        if (name != dataset->name) {
            auto renamed = std::make_shared<Dataset>(*dataset);
            renamed->name = name;
            dataset = std::move(renamed);
        }
        names.push_back(std::move(name));
    }
}

void addDatasetAxis(SweepResults& sweep) {
    Experiment& experiment = sweep.experiment;
    if (experiment.protocol.split.type == SplitType::TestSet)
        throw Error("A separate test set goes with one dataset. Choose another split, or remove the other datasets.",
                    field::split);
    SweepAxis datasetAxis{axis::dataset};
    for (const SweepDataset& entry : listSweepDatasets(sweep))
        datasetAxis.values.push_back(entry.dataset->name);
    for (SweepMethod& method : experiment.methods)
        method.published.resize(method.published.size() * datasetAxis.values.size(), std::nan(""));
    experiment.axes.insert(experiment.axes.begin(), std::move(datasetAxis));
}

} // namespace

CellResult summarizeCell(std::vector<SplitResult> splits) {
    CellResult result{.summary = summarizeSplits(splits)};
    ComparisonScores comparisonScores;
    std::vector<double> errors;
    for (const auto& split : splits) {
        if (const auto cmc = computeCmc(split.scores); !cmc.empty())
            result.accuracies.push_back(cmc.front());
        comparisonScores.add(split.scores);
        if (split.reconstructionError)
            errors.push_back(*split.reconstructionError);
        result.fitSeconds += split.fitSeconds / static_cast<double>(splits.size());
    }
    result.verification = computeVerificationMetrics(std::move(comparisonScores));
    if (!errors.empty())
        result.reconstructionError = computeMeanStd(errors).mean;
    if (const auto openSet = evaluateOpenSet(splits, defaultFalseAcceptRate))
        result.openSetPoint = openSet->calibrated;
    result.predictions = summarizePredictions(splits);
    result.splits = std::move(splits);
    return result;
}

CellResult summarizeCell(const Dataset& dataset, std::vector<ClusteringResult> clusterings) {
    CellResult result;
    std::vector<double> errors;
    for (const ClusteringResult& clustering : clusterings) {
        result.clusteringMetrics.push_back(
            evaluateClustering(dataset, clustering.labels).value_or(ClusteringMetrics{}));
        result.baselineClusteringMetrics.push_back(
            evaluateClustering(dataset, clustering.baselineLabels).value_or(ClusteringMetrics{}));
        if (clustering.reconstructionError)
            errors.push_back(*clustering.reconstructionError);
        result.fitSeconds += clustering.fitSeconds / static_cast<double>(clusterings.size());
    }
    if (!errors.empty())
        result.reconstructionError = computeMeanStd(errors).mean;
    result.clusterings = std::move(clusterings);
    return result;
}

std::vector<SweepDataset> listSweepDatasets(const SweepResults& sweep) {
    std::vector<SweepDataset> datasets{{sweep.dataset, sweep.datasetFingerprint}};
    datasets.append_range(sweep.otherDatasets);
    return datasets;
}

const std::shared_ptr<const Dataset>& getCellDataset(const SweepResults& sweep, int cell) {
    const int index = sweep.cells[cell].datasetIndex;
    return index == 0 ? sweep.dataset : sweep.otherDatasets[index - 1].dataset;
}

const std::string& getCellFingerprint(const SweepResults& sweep, int cell) {
    const int index = sweep.cells[cell].datasetIndex;
    return index == 0 ? sweep.datasetFingerprint : sweep.otherDatasets[index - 1].fingerprint;
}

std::string joinDatasetNames(const SweepResults& sweep) {
    return sweep.otherDatasets.empty() ? sweep.dataset->name : joinText(sweep.experiment.axes.front().values, ", ");
}

std::string joinDatasetFingerprints(const SweepResults& sweep) {
    return joinText(
        std::ranges::to<Strings>(listSweepDatasets(sweep) | std::views::transform(&SweepDataset::fingerprint)), ", ");
}

SweepResults planSweep(const Experiment& experiment, const std::shared_ptr<const Dataset>& dataset) {
    return planSweep(experiment, std::vector{dataset});
}

SweepResults planSweep(const Experiment& experiment, const std::vector<std::shared_ptr<const Dataset>>& datasets) {
    auto prepared = datasets;
    makeNamesDistinct(prepared);
    std::vector<DatasetSignature> signatures;
    for (auto& dataset : prepared) {
        try {
            dataset = prepareSweepDataset(experiment, dataset);
        } catch (const Error& error) {
            throw Error((prepared.size() > 1 ? dataset->name + ": " : "") + error.what(), error.getField());
        }
        signatures.push_back({computeFingerprint(*dataset), detectSampleKind(*dataset, listIncludedSamples(*dataset))});
    }
    SweepResults sweep{experiment, prepared.front(), signatures.front().fingerprint};
    for (std::size_t index = 1; index < prepared.size(); ++index)
        sweep.otherDatasets.push_back({prepared[index], signatures[index].fingerprint});
    if (!sweep.otherDatasets.empty())
        addDatasetAxis(sweep);
    sweep.cells = makeCellsForDatasets(sweep.experiment, signatures);
    findReferenceMethod(experiment);
    addSplitHashes(sweep);
    resolveVerificationCells(sweep);
    sweep.results.resize(sweep.cells.size());
    resolveBreakdownAttribute(sweep);
    return sweep;
}

std::string makeMethodTitle(const SweepResults& sweep, int methodIndex) {
    const Experiment& experiment = sweep.experiment;
    SweepMethod method = experiment.methods[methodIndex];
    if (std::ranges::contains(experiment.axes, axis::preprocess, &SweepAxis::key))
        method.pipeline.preprocess.reset();
    else if (const int firstCell = methodIndex * countGridPoints(experiment); firstCell < std::ssize(sweep.cells))
        method.pipeline.preprocess = sweep.cells[firstCell].pipeline.preprocess;
    return formatTitle(method, experiment.axes);
}

Strings formatMethodTitles(const SweepResults& sweep) {
    Strings titles(sweep.experiment.methods.size());
    for (int index = 0; std::string& title : titles)
        title = makeMethodTitle(sweep, index++);
    return titles;
}

std::string resolveBreakdownAttribute(const SweepResults& sweep) {
    const Experiment& experiment = sweep.experiment;
    const std::string name = experiment.breakdownAttribute.empty() ? getSplitAttribute(experiment.protocol.split)
                                                                   : experiment.breakdownAttribute;
    return name.empty() || experiment.clustering || experiment.verification ? ""
                                                                            : findAttribute(*sweep.dataset, name, "by");
}

std::vector<ValueAccuracy> computeAccuracyByAttribute(const SweepResults& sweep, int cell, std::string_view attribute) {
    const SharedCellResult& result = sweep.results[cell];
    const Dataset& dataset = *getCellDataset(sweep, cell);
    return result ? computeAccuracyByAttribute(dataset, countErrorsBySample(dataset, result->splits), attribute)
                  : std::vector<ValueAccuracy>{};
}

std::optional<PairedTTestResult> compareCells(const CellResult& first, const CellResult& second) {
    const auto isSame = [](const SplitResult& a, const SplitResult& b) {
        return a.split.train == b.split.train && a.split.test == b.split.test;
    };
    if (first.accuracies.size() < 2 || !std::ranges::equal(first.splits, second.splits, isSame))
        return std::nullopt;
    double testCount = 0;
    double trainingCount = 0;
    for (const auto& split : first.splits) {
        testCount +=
            static_cast<double>(std::ranges::count_if(split.scores.trueLabels, [](int row) { return row >= 0; }));
        trainingCount += static_cast<double>(split.split.train.size());
    }
    const PairedTTestResult test = runPairedTTest(first.accuracies, second.accuracies, testCount / trainingCount);
    // Accuracy is discrete, so a few differences may be equal by chance. Their zero variance would appear significant.
    constexpr int minSplitCount = 5;
    return test.splitCount < minSplitCount && std::abs(test.t) > 1e6 ? std::nullopt : std::optional(test);
}

std::optional<std::vector<const CellResult*>> findSharedBaselines(const SweepResults& sweep) {
    if (sweep.experiment.verification)
        return std::nullopt;
    std::vector<const CellResult*> shared(countGridPoints(sweep.experiment));
    for (std::size_t cell = 0; cell < sweep.results.size(); ++cell) {
        const CellResult* result = sweep.results[cell].get();
        if (result == nullptr || !(result->summary.baseline || result->isClustering()))
            continue;
        const CellResult*& first = shared[cell % shared.size()];
        if (first == nullptr)
            first = result;
        else if (!std::ranges::equal(first->splits, result->splits, {}, &SplitResult::baselineAccuracy,
                                     &SplitResult::baselineAccuracy) ||
                 !std::ranges::equal(first->clusterings, result->clusterings, {}, &ClusteringResult::baselineLabels,
                                     &ClusteringResult::baselineLabels))
            return std::nullopt;
    }
    return shared;
}

ConfusionMatrix computeConfusionMatrix(const Dataset& dataset, const std::vector<SplitResult>& splits) {
    const Index personCount = std::ssize(dataset.people);
    ConfusionMatrix confusion{Eigen::MatrixXi::Zero(personCount, personCount)};
    for (int split = 0; split < std::ssize(splits); ++split) {
        const SplitResult& result = splits[split];
        for (int probe = 0; probe < std::ssize(result.scores.trueLabels); ++probe) {
            if (result.scores.trueLabels[probe] < 0)
                continue;
            const ProbePrediction prediction{split, probe, result.split.test[probe],
                                             result.people[result.scores.trueLabels[probe]],
                                             result.people[predictClass(result.scores, probe)]};
            ++confusion.counts(prediction.trueClass, prediction.predictedClass);
            confusion.predictions.push_back(prediction);
        }
    }
    return confusion;
}

Run makeRunFromCell(const SweepResults& sweep, int cell, Monitor& monitor) {
    const SharedCellResult& result = sweep.results.at(cell);
    if (!result || result->hasFailed())
        throw Error(result ? result->failure : "This cell has not run yet.");
    if (result->isClustering())
        throw Error("A clustering has no model to open.");
    if (result->pairSummary)
        throw Error("A verification keeps no model to open.");
    Run run{sweep.cells[cell].pipeline, sweep.cells[cell].protocol, getCellDataset(sweep, cell)};
    run.splits = result->splits;
    run.summary = result->summary;
    run.seconds = result->fitSeconds * static_cast<double>(run.splits.size());
    EvaluationCache cache(run.dataset);
    const Split& split = run.splits.front().split;
    const PipelinePlan plan = planPipeline(*run.dataset, parsePipeline(run.pipeline), {&split, 1});
    const SplitTask task{.plan = plan,
                         .protocol = run.protocol,
                         .split = split,
                         .keepsModel = true,
                         .calibratesModel = true,
                         .measuresBaseline = false};
    auto [model, results] = evaluateSplit(cache, task, monitor);
    if (!results.front())
        throw Error(results.front().error());
    run.model = std::make_shared<const Model>(std::move(model));
    return run;
}

} // namespace facefactor
