// Each gallery person in turn is treated as non-mated against the others. The method is not refitted, so enrollment can
// repeat the calibration.
#include "core/biometrics/calibration.h"

#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

struct RankValidationOptions {
    /// Images of non-probe people are added up to this total. The cost is cubic in it.
    std::size_t maxImageCount = 800;
    /// For a classifier that has no closed form for leaving one image out.
    int foldCount = 5;
};
constexpr RankValidationOptions rankValidationOptions;

/// People x probes: each probe's scores from the classifier fitted to `gallery` without the probe's column. Every
/// probe's person has another column.
Matrix scoreHeldOutColumns(const PipelineSpec& spec, const LabeledFeatures& gallery, const Indices& probes) {
    const Classifier& classifier = *spec.classifier;
    if (classifier.scoreLeaveOneOut != nullptr)
        return classifier.scoreLeaveOneOut(gallery, spec.parameters, gatherColumns(gallery.features, probes), probes);

    // A person's columns are consecutive, so no fold holds all of them.
    const int foldCount = rankValidationOptions.foldCount;
    Matrix scores(gallery.classCount, gallery.features.cols());
    for (int fold = 0; fold < foldCount; ++fold) {
        Indices heldOut;
        Indices training;
        for (int column = 0; column < scores.cols(); ++column)
            (column % foldCount == fold && std::ranges::binary_search(probes, column) ? heldOut : training)
                .push_back(column);
        LabeledFeatures rest{gatherColumns(gallery.features, training), Indices(training.size()), gallery.classCount};
        std::ranges::transform(training, rest.labels.begin(), [&](int column) { return gallery.labels[column]; });
        if (!heldOut.empty())
            scores(Eigen::all, heldOut) = classifier.decisionFunction(
                rest, classifier.fit(rest, spec.parameters), spec.parameters, gatherColumns(gallery.features, heldOut));
    }
    return scores(Eigen::all, probes);
}

/// The mated scores of the held-out images whose person the classifier does not rank first. A match needs both rank 1
/// and a score above the threshold, and a weak method fails the former.
std::vector<float> findMisrankedScores(const Model& model, const std::map<int, float>& matedScores) {
    std::vector<Indices> imagesByPerson = model.gallery.groupImagesByPerson();
    const auto isProbe = [&](int image) { return matedScores.contains(image); };
    for (Indices& images : imagesByPerson)
        std::ranges::stable_partition(images, isProbe);
    std::ranges::stable_partition(imagesByPerson,
                                  [&](const Indices& images) { return std::ranges::any_of(images, isProbe); });

    const std::vector<Indices> columnsByImage = model.gallery.groupColumnsByImage();
    constexpr std::size_t maxImagesPerPerson = 32;
    LabeledFeatures sample;
    Indices columns;
    Indices probes;
    std::vector<float> probeScores;
    for (const Indices& images : imagesByPerson) {
        if (columns.size() >= rankValidationOptions.maxImageCount || images.empty())
            continue;
        for (const int image : images | std::views::take(maxImagesPerPerson)) {
            if (isProbe(image)) {
                probes.push_back(static_cast<int>(columns.size()));
                probeScores.push_back(matedScores.at(image));
            }
            columns.push_back(columnsByImage[image].at(0));
        }
        sample.labels.resize(columns.size(), sample.classCount++);
    }
    if (probes.empty() || sample.classCount < 2)
        return {};

    sample.features = gatherColumns(model.gallery.getClassifierInput().features, columns);
    ScoreMatrix scores{scoreHeldOutColumns(model.pipeline.getSpec(), sample, probes)};
    std::vector<float> misranked;
    for (Index j = 0; j < std::ssize(probes); ++j) {
        scores.trueLabels.push_back(sample.labels[probes[j]]);
        if (computeMatedRank(scores, j) != 1)
            misranked.push_back(probeScores[j]);
    }
    return misranked;
}

} // namespace

void calibrateModel(Model& model) {
    const FaceGallery& gallery = model.gallery;
    auto [parameters, threshold, matedScores, duplicatePeople] =
        makeComparator(gallery, model.comparator->getParameters())
            ->calibrate(gallery, Random(model.pipeline.getConfig().seed).makeStream("calibration"));
    threshold.falseAcceptRate = model.threshold.getFalseAcceptRate();
    threshold.matedScores.assign_range(std::views::values(matedScores));
    if (model.pipeline.canTransform())
        threshold.misrankedScores = findMisrankedScores(model, matedScores);
    for (auto* scores : {&threshold.nonMatedScores, &threshold.matedScores, &threshold.misrankedScores})
        std::ranges::sort(*scores);
    model.comparator = makeComparator(gallery, std::move(parameters));
    model.threshold = DecisionThreshold(std::move(threshold));

    for (const auto& [first, second] : duplicatePeople) {
        std::string warning =
            std::format("'{}' and '{}' have the same face in their images, so either name may be given "
                        "to it. Give that face one name.",
                        gallery.getPeople()[first], gallery.getPeople()[second]);
        if (!std::ranges::contains(model.record.warnings, warning))
            model.record.warnings.push_back(std::move(warning));
    }
}

} // namespace facefactor
