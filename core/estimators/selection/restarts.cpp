#include "core/estimators/selection/restarts.h"

#include "core/base/parallel.h"
#include "core/estimators/decomposition/common/initialization.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/linalg/product.h"

#include <format>
#include <mutex>

namespace facefactor {

Parameters replaceParameters(const Method& method, const Parameters& parameters, Settings changes) {
    for (const ParameterSpec& spec : method.parameters) {
        if (const auto entry = parameters.getSettings().find(spec.key); entry != parameters.getSettings().end())
            changes.insert(*entry);
    }
    return {method.parameters, changes};
}

Restart makeRestart(const FitResult& fit) {
    const bool hasRecords = !fit.stages.empty() && !fit.stages[fit.mainStage].records.empty();
    return {fit.bases, fit.codes.rows() == fit.bases.images.cols() ? fit.codes : Matrix(),
            hasRecords ? fit.stages[fit.mainStage].records.back().getObjective() : 0, !fit.transformer.kernel.empty()};
}

Restart fitRestart(const Method& method, const FitContext& context, int index) {
    const Settings& settings = context.parameters.getSettings();
    Settings changes;
    if (const auto init = settings.find(setting::init.key);
        init != settings.end() && (init->second == autoValue || init->second == "nndsvd"))
        changes[init->first] = "random";
    if (context.parameters.contains(setting::initSeed.key))
        changes[std::string(setting::initSeed.key)] = autoValue;
    const Parameters parameters = replaceParameters(method, context.parameters, changes);
    return makeRestart(
        fitMethod(method, {context.x, context.imageSize, context.labels, context.classCount, context.sampleWeights,
                           parameters, resolveFitRandom(context).makeStream("restart", index), Monitor::silent()}));
}

std::vector<Restart> fitRestarts(const Method& method, const FitContext& context, int count, int maxConcurrency) {
    std::vector<Restart> restarts(count);
    std::mutex mutex;
    int finishedCount = 0;
    const auto fitOne = [&](Index index) {
        restarts[index] = fitRestart(method, context, static_cast<int>(index));
        const std::scoped_lock lock(mutex);
        ++finishedCount;
        context.monitor.onProgress(std::format("Restart {} of {}", finishedCount, count),
                                   static_cast<double>(finishedCount) / count);
    };
    parallelFor(count, fitOne, maxConcurrency);
    return restarts;
}

std::vector<int> findDominantBases(const Restart& restart) {
    const Vector norms = restart.bases.images.colwise().norm();
    std::vector<int> labels(restart.codes.cols());
    for (Index j = 0; j < restart.codes.cols(); ++j)
        restart.codes.col(j).cwiseAbs().cwiseProduct(norms).maxCoeff(&labels[j]);
    return labels;
}

BasisStability scoreStability(const Restart& reference, std::span<const Restart> restarts) {
    const bool comparesCodes = reference.isInKernelSpace && reference.codes.size() > 0 &&
                               reference.codes.cols() == restarts.front().codes.cols();
    const auto getColumns = [&](const Restart& restart) {
        return comparesCodes ? transposeCopy(restart.codes) : restart.bases.images;
    };
    const Matrix referenceColumns = getColumns(reference);
    BasisStability stability{Vector::Zero(referenceColumns.cols()), std::vector<BasisMatching>(restarts.size())};
    parallelFor(std::ssize(restarts), [&](Index i) {
        stability.matchings[i] = matchBases(referenceColumns, getColumns(restarts[i]), reference.bases.isSigned);
    });
    for (const BasisMatching& matching : stability.matchings)
        stability.scores += matching.correlations;
    stability.scores /= static_cast<float>(restarts.size());
    return stability;
}

} // namespace facefactor
