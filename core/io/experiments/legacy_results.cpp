// These constants describe files that release 0.1.0 wrote. Do not update them when defaults or key names change.
#include "core/io/experiments/legacy_results.h"

#include "core/base/cancellation.h"
#include "core/base/random.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

namespace facefactor {
namespace {

struct LegacyDefaults {
    std::string_view id;
    const char* classifier;
    const char* preprocess;
    /// Space-separated key=value pairs; a key without a value means "auto".
    const char* settings;
};

/// The methods, then the classifiers.
constexpr auto legacyDefaults = std::to_array<LegacyDefaults>({
    {"gkbnnmf", "mean", "shrink:1600",
     "rank solver=fast init=samples damping=0.0001 iterations tolerance target-error=0 kernel=rbf kernel.t "
     "kernel.degree=2 kernel.offset=0 kernel.power=0.5 kernel.width landmarks"},
    {"regnmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal lambda=0.01 "
     "laplacian=normalised neighbours=10 edge-weights=heat"},
    {"dgnmf", "ridge", "shrink:1600",
     "rank solver=fast init iterations tolerance target-error=0 projection=regression lambda lambda2=0.003 rivals=5 "
     "neighbours=4 edge-weights=binary"},
    {"swnmf", "svm", "shrink:1024,normalize,dwt:db2:1",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal image-weights=quality mask=none "
     "threshold-mode=zero-each threshold=0.01"},
    {"nmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal"},
    {"gnmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal lambda=0.05 neighbours=5 "
     "edge-weights=binary"},
    {"wnmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal image-weights=quality "
     "mask=none"},
    {"snmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal threshold-mode=zero-each "
     "threshold=0.01"},
    {"cnmf", "ridge", "shrink:1600,normalize", "rank projection=orthonormal iterations tolerance target-error=0"},
    {"mlnmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal layers=2"},
    {"fknmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal kernel=rbf kernel.t "
     "kernel.degree=2 kernel.offset=0 kernel.power=0.5 kernel.width landmarks"},
    {"pnmf", "ridge", "shrink:1600,normalize",
     "rank init projection=orthonormal iterations tolerance target-error=0 kernel.degree=2 kernel.offset=0"},
    {"knmf-rbf", "ridge", "shrink:1600,normalize",
     "rank init projection=orthonormal iterations tolerance target-error=0 kernel.t"},
    {"fpknmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast init iterations tolerance target-error=0 projection=orthonormal kernel.power=0.5"},
    {"lrr", "ridge", "shrink:1600,normalize", "rank lambda iterations=100 tolerance=0.0001"},
    {"lrnf", "ridge", "shrink:1600,normalize",
     "rank alpha beta init projection=orthonormal iterations=100 tolerance=0.0001"},
    {"rmnmf", "ridge", "shrink:1600,normalize",
     "rank solver=fast lambda=0.05 init projection=orthonormal neighbours=5 edge-weights=binary iterations=100 "
     "tolerance=0.0001"},
    {"pca", "ridge", "shrink:1600,normalize", "rank"},
    {"lda", "mean", "shrink:1600,normalize", "rank shrinkage=1"},
    {"kpca", "ridge", "shrink:1600,normalize",
     "rank kernel=rbf kernel.t kernel.degree=2 kernel.offset=0 kernel.power=0.5 kernel.width landmarks"},
    {"lpp", "ridge", "shrink:1600,normalize", "rank graph=same-person neighbours=5 edge-weights=heat shrinkage=1"},
    {"elpp", "ridge", "shrink:1600,normalize", "rank graph=same-person neighbours=5 edge-weights=heat"},
    {"cnn", "ridge", "shrink:1600,normalize", "iterations=40 learning-rate=0.005 weight-decay=0.003"},
    {"none", "knn", "shrink:1600,normalize", ""},
    {"auto", "ridge", "", ""},
    {"mean", "", "", "classifier.metric=euclidean"},
    {"knn", "", "", "classifier.k=1 classifier.metric=euclidean"},
    {"svm", "", "", "classifier.c=100 classifier.kernel=linear"},
    {"ridge", "", "", "classifier.kernel=rbf classifier.ridge"},
});

LegacyDefaults findLegacyDefaults(std::string_view id) {
    const auto* found = std::ranges::find(legacyDefaults, id, &LegacyDefaults::id);
    return found != legacyDefaults.end() ? *found : LegacyDefaults{id, "", "", ""};
}

std::string computeLegacyKey(const Cell& cell, const std::string& fingerprint) {
    const auto formatList = [](const Strings& items) { return items.empty() ? "none" : joinText(items, ","); };
    const auto formatNoise = [](const std::optional<CorruptionSpec>& noise) { return noise ? toText(*noise) : "none"; };
    const PipelineConfig& pipeline = cell.pipeline;
    const SplitPlan& split = cell.protocol.split;
    std::string text = std::format("{}\n{}\nmethod={}", legacyVersion, fingerprint, pipeline.method);
    for (const auto& [key, value] : pipeline.settings)
        text += std::format(" {}={}", key, value);
    const auto [splitKey, splitValue] = getSplitSetting(split);
    text += std::format(" preprocess={} augment={} classifier={} {}={} repeats={} strangers={} allow-duplicates={} "
                        "test-noise={} train-noise={} seed={}",
                        formatList(pipeline.preprocess.value_or(Strings{})), formatList(pipeline.augment),
                        pipeline.classifier.value_or(""), splitKey, splitValue, split.repeatCount,
                        split.nonMatedPersonCount, split.allowDuplicates, formatNoise(cell.protocol.testNoise),
                        formatNoise(cell.protocol.trainingNoise), pipeline.seed);
    return std::format("{:016x}{:016x}", hashBytes(text, 1), hashBytes(text, 2));
}

Settings parseLegacySettings(std::string_view text) {
    Settings settings;
    for (const std::string& setting : splitText(text, ' ')) {
        const Strings keyAndValue = splitText(setting, '=');
        if (!keyAndValue.empty())
            settings[keyAndValue.front()] = keyAndValue.size() > 1 ? keyAndValue.back() : "auto";
    }
    return settings;
}

/// Returns `cell` with `defaults` for every setting that its experiment neither states nor sweeps.
Cell applyLegacyDefaults(Cell cell, const SweepResults& sweep, const PipelineConfig& defaults) {
    const PipelineConfig& explicitConfig = sweep.experiment.methods[cell.method].pipeline;
    const auto isSwept = [&](const std::string& key) {
        return std::ranges::contains(sweep.experiment.axes, key, &SweepAxis::key);
    };
    PipelineConfig& pipeline = cell.pipeline;
    if (!explicitConfig.classifier && !isSwept(axis::classifier))
        pipeline.classifier = defaults.classifier;
    if (!explicitConfig.preprocess && !isSwept(axis::preprocess))
        pipeline.preprocess = defaults.preprocess;
    const Settings currentSettings = std::exchange(pipeline.settings, defaults.settings);
    for (auto& [key, value] : pipeline.settings) {
        if (currentSettings.contains(key) && (explicitConfig.settings.contains(key) || isSwept(key)))
            value = currentSettings.at(key);
    }
    cell.key = computeLegacyKey(cell, sweep.datasetFingerprint);
    return cell;
}

PipelineConfig parseLegacyPipeline(const std::string& settings) {
    Settings all = parseLegacySettings(settings);
    const auto settingsStart = settings.find(' ');
    return {.method = all["method"],
            .settings =
                parseLegacySettings(settings.substr(settingsStart + 1, settings.find(" preprocess=") - settingsStart)),
            .preprocess = all["preprocess"] == "none" ? Strings{} : splitText(all["preprocess"], ','),
            .classifier = all["classifier"]};
}

} // namespace

PipelineConfig applyImpliedClassifier(PipelineConfig config, const Strings& keys) {
    static const Settings formerClassifiers{{"gkbnnmf", "mean"}, {"swnmf", "svm"}, {"lda", "mean"}, {"none", "knn"}};
    const auto former = formerClassifiers.find(findMethod(config.method).id);
    if (config.classifier || config.preset || former == formerClassifiers.end())
        return config;
    const auto hasKey = [](const std::string& classifier, const std::string& key) {
        return std::ranges::contains(findClassifier(classifier).parameters, key, &ParameterSpec::key);
    };
    const std::string current = getPreset(config).classifier;
    if (std::ranges::any_of(keys,
                            [&](const auto& key) { return hasKey(former->second, key) && !hasKey(current, key); }))
        config.classifier = former->second;
    return config;
}

std::vector<Cell> makeLegacyCells(const SweepResults& sweep) {
    std::vector<Cell> cells;
    for (const Cell& cell : sweep.cells) {
        const LegacyDefaults method = findLegacyDefaults(cell.pipeline.method);
        PipelineConfig defaults{.settings = parseLegacySettings(method.settings),
                                .preprocess = splitText(method.preprocess, ','),
                                .classifier = method.classifier};
        const auto classifier = applyLegacyDefaults(cell, sweep, defaults).pipeline.classifier;
        defaults.settings.merge(parseLegacySettings(findLegacyDefaults(classifier.value_or("")).settings));
        cells.push_back(applyLegacyDefaults(cell, sweep, defaults));
    }
    return cells;
}

std::vector<Cell> matchLegacyCells(const std::map<std::string, std::string>& storedSettings,
                                   const SweepResults& sweep) {
    std::vector<std::pair<std::string, PipelineConfig>> candidates;
    candidates.reserve(storedSettings.size());
    for (const auto& [key, settings] : storedSettings)
        candidates.emplace_back(key, parseLegacyPipeline(settings));
    std::vector<Cell> cells;
    for (const Cell& legacyCell : makeLegacyCells(sweep)) {
        throwIfCanceled();
        std::vector<Cell> matches;
        for (const auto& [key, pipeline] : candidates) {
            if (pipeline.method != legacyCell.pipeline.method)
                continue;
            if (Cell cell = applyLegacyDefaults(legacyCell, sweep, pipeline); cell.key == key)
                matches.push_back(std::move(cell));
        }
        if (matches.empty())
            return {};
        cells.push_back(std::ranges::max(matches, {}, [&](const Cell& cell) {
            return std::ranges::count_if(cell.pipeline.settings, [&](const auto& setting) {
                return std::ranges::contains(legacyCell.pipeline.settings, setting);
            });
        }));
    }
    return cells;
}

} // namespace facefactor
