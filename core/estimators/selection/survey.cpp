#include "core/estimators/selection/survey.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/value_range.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/metrics/sparseness.h"
#include "core/estimators/selection/held_out_error.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <set>

namespace facefactor {
namespace {

struct SurveyTuning {
    int defaultRankCount = 12;
    Index maxDefaultRank = 200;
    /// Besides its standard error, a difference in mean squared error is negligible below this fraction of the lowest
    /// one, plus the next fraction of the data's variance. Solvers stop at about those precisions.
    double relativeErrorTolerance = 5e-3;
    double varianceTolerance = 2e-4;
};
constexpr SurveyTuning surveyTuning;

Strings makeDefaultRanks(const FitContext& context) {
    // A subspace method has one component fewer than samples.
    const auto maxRank = static_cast<double>(
        std::max<Index>(std::min({context.x.rows(), context.x.cols() - 1, surveyTuning.maxDefaultRank}), 1));
    Strings ranks;
    // Each step is the factor that would reach `maxRank` in the remaining steps, but at least 1.
    for (double rank = std::min(2.0, maxRank); rank <= maxRank;) {
        ranks.push_back(toText(rank));
        const auto stepCount =
            static_cast<double>(std::max<Index>(surveyTuning.defaultRankCount - std::ssize(ranks), 1));
        rank = std::max(rank + 1, std::round(rank * std::pow(maxRank / rank, 1 / stepCount)));
    }
    return ranks;
}

Strings makeDefaultValues(const FitContext& context, const std::string& key) {
    if (key == setting::rank.key)
        return makeDefaultRanks(context);
    if (key == "lambda")
        return {"0.001:1000:x10"};
    if (key == "kernel.t" || key == "kernel.width") {
        for (const KernelTerm& term : fitKernel(context.parameters, context.x)) {
            if (const auto width = term.values.find(key.substr(key.find('.') + 1)); width != term.values.end()) {
                Strings widths;
                for (int exponent = -6; exponent <= 4; ++exponent)
                    widths.push_back(std::format("{:.3g}", std::ldexp(width->second, exponent)));
                return widths;
            }
        }
    }
    throw Error(std::format("'{}' has no default range. Give its values, such as 1:10:1.", key), key);
}

SurveyPoint summarizeRestarts(std::vector<Restart> restarts, const Method& method) {
    if (restarts.front().bases.images.size() == 0)
        throw Error(std::format("The method {} has no bases to survey.", method.id), field::method);
    SurveyPoint point;
    std::vector<std::vector<int>> labelsByRun;
    for (const Restart& restart : restarts) {
        point.sparseness += computeHoyerSparseness(restart.bases.images).mean() / static_cast<double>(restarts.size());
        labelsByRun.push_back(findDominantBases(restart));
    }
    if (!labelsByRun.front().empty())
        point.consensus = computeConsensus(labelsByRun);
    std::swap(restarts.front(), *std::ranges::min_element(restarts, {}, &Restart::objective));
    point.basisScores = scoreStability(restarts.front(), std::span(restarts).subspan(1)).scores;
    point.stability = point.basisScores.mean();
    point.bases = std::move(restarts.front().bases);
    return point;
}

/// The results of one value's tasks.
struct SurveyCandidate {
    Parameters parameters;
    std::vector<Restart> restarts;
    int finishedRestartCount = 0;
    std::optional<HeldOutErrors> heldOutErrors{};
    std::optional<double> accuracy{};
};

/// The one-standard-error rule, paired by sample: the first candidate whose error is not clearly above `best`'s.
int findFirstEquivalent(const std::vector<SurveyCandidate>& candidates, int best, const Matrix& x) {
    const HeldOutErrors& lowest = candidates[best].heldOutErrors.value();
    const double variance = computeMeanSquaredDistance(fillWithFeatureMeans(x)) / 2 / static_cast<double>(x.rows());
    const double tolerance =
        surveyTuning.relativeErrorTolerance * lowest.getMeanSquaredError() + surveyTuning.varianceTolerance * variance;
    const double count = std::max(lowest.counts.sum(), 1.0);
    for (int index = 0; index < best; ++index) {
        if (const std::optional<HeldOutErrors>& errors = candidates[index].heldOutErrors) {
            const Eigen::ArrayXd differences = errors->squaredErrors - lowest.squaredErrors;
            const double mean = differences.sum() / count;
            if (mean <= tolerance + (differences - mean * lowest.counts).matrix().norm() / count)
                return index;
        }
    }
    return best;
}

void suggestValue(Survey& survey, std::optional<SurveyCriterion> requested) {
    using enum SurveyCriterion;
    for (const SurveyCriterion criterion :
         requested ? std::vector{*requested} : std::vector{Accuracy, HeldOutError, Stability}) {
        // An empty optional compares below every number.
        const auto best = std::ranges::max_element(survey.points, {}, [&](const SurveyPoint& point) {
            return point.getMeasure(criterion).transform(
                [&](double measure) { return criterion == HeldOutError ? -measure : measure; });
        });
        survey.criterion = criterion;
        survey.suggestedIndex = static_cast<int>(best - survey.points.begin());
        if (best->getMeasure(criterion))
            return;
    }
    throw Error(std::format("'criterion' is {}, but that could not be measured at any value. Choose another.",
                            toText(survey.criterion)),
                "criterion");
}

} // namespace

std::string toText(SurveyCriterion criterion) {
    return splitText(surveyCriterionNames, ',').at(static_cast<std::size_t>(criterion));
}

SurveyCriterion parseSurveyCriterion(const std::string& name) {
    constexpr Parameter<SurveyCriterion> criterion{.key = "criterion", .constraint = surveyCriterionNames};
    return Parameters({criterion}, {{"criterion", name}})[criterion];
}

std::optional<double> SurveyPoint::getMeasure(SurveyCriterion criterion) const {
    switch (criterion) {
    case SurveyCriterion::Accuracy:
        return accuracy;
    case SurveyCriterion::HeldOutError:
        return heldOutError;
    case SurveyCriterion::Stability:
        return stability;
    case SurveyCriterion::Cophenetic:
        break;
    }
    return consensus.values.size() > 0 ? std::optional(consensus.copheneticCorrelation) : std::nullopt;
}

Strings parseSurveyValues(const Method& method, const Parameters& parameters, const SurveyOptions& options) {
    const std::string& key = options.key;
    const Strings keys = listSurveyKeys(method, parameters);
    if (keys.empty())
        throw Error(std::format("The method {} has no rank to survey. Choose a factorisation, such as nmf.", method.id),
                    field::method);
    if (!std::ranges::contains(keys, key))
        throw Error(std::format("'{}' is not a numeric setting of {} as it is set up. Choose from: {}.", key, method.id,
                                joinText(keys, ", ")),
                    key);
    if (options.restartCount < 2 || options.restartCount > maxRestartCount)
        throw Error(std::format("'restarts' is {}, but must be from 2 to {}.", options.restartCount, maxRestartCount),
                    "restarts");
    const ParameterSpec& spec = *std::ranges::find(method.parameters, key, &ParameterSpec::key);
    std::set<double> numbers;
    for (const std::string& text : expandRanges(options.values, key)) {
        const std::optional<double> number = parseNumber(spec.canonicalize(text));
        if (!number)
            throw Error(std::format("'{}' is '{}', but a survey takes only numbers.", key, text), key);
        numbers.insert(*number);
    }
    if (numbers.size() > maxSurveyValueCount)
        throw Error(
            std::format("'{}' has {} values, but a survey takes at most {}.", key, numbers.size(), maxSurveyValueCount),
            key);
    return splitText(joinNumbers(numbers, ","), ',');
}

Strings listSurveyKeys(const Method& method, const Parameters& parameters) {
    Strings keys;
    if (!method.canTransform() || !parameters.contains(setting::rank.key))
        return keys;
    const Settings& settings = parameters.getSettings();
    for (const ParameterSpec& spec : method.parameters) {
        const auto selector = settings.find(spec.visibleIfKey);
        if ((spec.type == ParameterType::Integer || spec.type == ParameterType::Real) &&
            (selector == settings.end() || toLowerAscii(selector->second).contains(spec.visibleIfValue)))
            keys.push_back(spec.key);
    }
    return keys;
}

Survey runSurvey(const Method& method, const FitContext& context, const SurveyOptions& options,
                 const AccuracyMeasure& measureAccuracy, int maxConcurrency) {
    Strings values = parseSurveyValues(method, context.parameters, options);
    if (values.empty())
        values = parseSurveyValues(method, context.parameters, {options.key, makeDefaultValues(context, options.key)});
    if (options.criterion == SurveyCriterion::Accuracy && !measureAccuracy)
        throw Error("'criterion' is accuracy, but that needs labels, and a person with two training images.",
                    "criterion");
    const int restartCount = context.parameters.contains(setting::initSeed.key) ? options.restartCount : 2;
    std::vector<SurveyCandidate> candidates;
    for (const std::string& value : values) {
        candidates.emplace_back(replaceParameters(method, context.parameters, {{options.key, value}}),
                                std::vector<Restart>(restartCount));
        if (method.validate != nullptr)
            method.validate(context.getShape(), candidates.back().parameters);
    }

    // Each value's tasks are the held-out error, the accuracy and the restarts. They start in order, so only the values
    // in progress hold restarts.
    Survey survey{.key = options.key, .points = std::vector<SurveyPoint>(values.size()), .restartCount = restartCount};
    const int tasksPerValue = restartCount + 2;
    const Index taskCount = std::ssize(values) * tasksPerValue;
    // The time of a fit grows with its rank.
    const auto getCost = [&](Index index) {
        return options.key == setting::rank.key ? parseNumber(values[index]).value_or(1) : 1;
    };
    double totalCost = 0;
    for (Index index = 0; index < std::ssize(values); ++index)
        totalCost += tasksPerValue * getCost(index);
    double finishedCost = 0;
    std::mutex mutex;
    const auto runTask = [&](Index task) {
        const Index index = task / tasksPerValue;
        SurveyCandidate& candidate = candidates[index];
        const FitContext fitContext{context.x,          context.imageSize,     context.labels,
                                    context.classCount, context.sampleWeights, candidate.parameters,
                                    context.random,     Monitor::silent()};
        const int restart = static_cast<int>(task % tasksPerValue) - 2;
        if (restart == -2)
            candidate.heldOutErrors = measureHeldOutErrors(method, fitContext);
        else if (restart >= 0)
            candidate.restarts[restart] = fitRestart(method, fitContext, restart);
        else if (measureAccuracy)
            candidate.accuracy = measureAccuracy(values[index]);

        std::unique_lock lock(mutex);
        finishedCost += getCost(index);
        context.monitor.onProgress(std::format("Surveying {} {}", options.key, values[index]),
                                   std::min(finishedCost / totalCost, 1.0));
        if (restart >= 0 && ++candidate.finishedRestartCount == restartCount) {
            lock.unlock();
            survey.points[index] = summarizeRestarts(std::move(candidate.restarts), method);
        }
    };
    parallelFor(taskCount, runTask, maxConcurrency);

    for (std::size_t index = 0; index < values.size(); ++index) {
        SurveyPoint& point = survey.points[index];
        point.value = parseNumber(values[index]).value_or(0);
        point.accuracy = candidates[index].accuracy;
        point.heldOutError = candidates[index].heldOutErrors.transform(
            [](const HeldOutErrors& errors) { return std::sqrt(errors.getMeanSquaredError()); });
    }
    suggestValue(survey, options.criterion);
    if (survey.criterion == SurveyCriterion::HeldOutError && options.key == setting::rank.key)
        survey.suggestedIndex = findFirstEquivalent(candidates, survey.suggestedIndex, context.x);
    return survey;
}

} // namespace facefactor
