#include "core/experiment/search/cross_validator.h"

#include "core/base/parallel.h"
#include "core/biometrics/scoring.h"
#include "core/data/grouped_splits.h"
#include "core/data/prediction_task.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

namespace facefactor {
namespace {

constexpr int noFold = -1;
constexpr std::size_t maxValidationImagesPerPerson = 12;
/// Several draws reduce the variance that the noise adds to the loss.
constexpr Index probesPerNoise = 4;

/// The sample indices of randomly chosen people, shuffled. Duplicates are dropped, since they would leak across folds.
std::vector<Indices> sampleValidationImages(const Dataset& dataset, const Indices& samples, Index maxImageCount,
                                            Random random) {
    std::map<int, Indices> imagesByPerson;
    std::set<std::pair<int, std::uint64_t>> seen;
    for (const int i : samples) {
        const Sample& sample = dataset.samples[i];
        if (sample.person != unlabeled && seen.emplace(sample.person, sample.getDuplicateGroupId()).second)
            imagesByPerson[sample.person].push_back(i);
    }
    // A target attribute may have only two classes, which then share the whole budget.
    const std::size_t maxImagesPerClass =
        dataset.targetAttribute.empty() || imagesByPerson.empty()
            ? maxValidationImagesPerPerson
            : std::max(maxValidationImagesPerPerson, maxImageCount / imagesByPerson.size());
    std::vector<Indices> groups;
    for (auto& [person, images] : imagesByPerson) {
        random.shuffle(images);
        images.resize(std::min(images.size(), maxImagesPerClass));
        groups.push_back(images);
    }
    random.shuffle(groups);
    std::stable_partition(groups.begin(), groups.end(), [](const Indices& images) { return images.size() > 1; });
    Index total = 0;
    std::size_t keptCount = 0;
    while (keptCount < groups.size() && (total += std::ssize(groups[keptCount])) <= maxImageCount)
        ++keptCount;
    groups.resize(keptCount);
    return groups;
}

/// The fold of each of `samples`, the same for all of one group. A group is in no fold if a class would otherwise lack
/// training images.
Indices assignGroupedFolds(const Dataset& dataset, const Indices& samples, int foldCount, Random random) {
    std::vector<Indices> groups = partitionByGroup(dataset, samples);
    random.shuffle(groups);
    Indices groupFolds = assignGroupsToFolds(dataset, groups, std::vector<double>(foldCount, 1));
    std::map<int, int> groupBySample;
    std::map<int, Indices> groupsByClass;
    for (int group = 0; group < std::ssize(groups); ++group) {
        for (const int i : groups[group]) {
            groupBySample[i] = group;
            groupsByClass[dataset.samples[i].person].push_back(group);
        }
    }
    for (const auto& [label, classGroups] : groupsByClass) {
        int& firstFold = groupFolds[classGroups.front()];
        if (std::ranges::all_of(classGroups, [&](int group) { return groupFolds[group] == firstFold; }))
            firstFold = noFold;
    }
    Indices folds(samples.size());
    std::ranges::transform(samples, folds.begin(), [&](int i) { return groupFolds[groupBySample.at(i)]; });
    return folds;
}

/// The columns of `faceIndices` in every block of a matrix with `columnCount` columns, in blocks of `faceCount`.
Indices expandToAllVersions(Index columnCount, Index faceCount, const Indices& faceIndices) {
    Indices columns;
    for (Index first = 0; first < columnCount; first += faceCount) {
        for (const int face : faceIndices)
            columns.push_back(static_cast<int>(first) + face);
    }
    return columns;
}

/// The standard deviation of each probe's scores, shrunk toward the pooled value. With few people it is uninformative:
/// with two, every margin is two standard deviations.
Vector computeScoreDeviations(const Matrix& scores) {
    constexpr float pooledWeight = 4;
    const auto personCount = static_cast<float>(scores.rows());
    const Vector variances = (scores.rowwise() - scores.colwise().mean()).colwise().squaredNorm() / personCount;
    return ((personCount * variances.array() + pooledWeight * variances.mean()) / (personCount + pooledWeight)).sqrt();
}

/// The mated score minus the best non-mated score, divided by `deviation`.
double computeNormalizedMargin(Vector scores, int person, float deviation) {
    const float matedScore = std::exchange(scores(person), std::numeric_limits<float>::lowest());
    return deviation > 0 ? (matedScore - scores.maxCoeff()) / deviation : 0;
}

} // namespace

CrossValidator::CrossValidator(const PreprocessedDataset& faceSource, const Indices& samples,
                               std::vector<CorruptionSpec> probeNoises, const std::optional<Corruption>& corruption,
                               const Random& random, const CrossValidationOptions& options)
    : faceSource_(faceSource), foldCount_(options.foldCount), probeNoises_(std::move(probeNoises)), random_(random) {
    for (const Indices& images :
         sampleValidationImages(faceSource.getDataset(), samples, options.maxImageCount, random.makeStream("images"))) {
        for (const int sample : images) {
            foldByFace_.push_back(images.size() > 1 ? static_cast<int>(samples_.size()) % foldCount_ : noFold);
            samples_.push_back(sample);
            labels_.push_back(personCount_);
        }
        ++personCount_;
    }
    if (!faceSource.getDataset().groupAttribute.empty())
        foldByFace_ = assignGroupedFolds(faceSource.getDataset(), samples_, foldCount_, random.makeStream("groups"));
    Index heldOutCount = 0;
    for (int fold = 0; fold < foldCount_; ++fold) {
        if (heldOutCount >= options.targetHeldOutCount)
            std::ranges::replace(foldByFace_, fold, noFold);
        heldOutCount += std::ranges::count(foldByFace_, fold);
    }
    if (!canValidate())
        return;
    faces_.resize(samples_.size());
    parallelFor(std::ssize(faces_), [&](Index j) { faces_[j] = faceSource.getFaceImage(samples_[j], corruption); });
}

Index CrossValidator::getHeldOutCount() const {
    return std::ssize(foldByFace_) - std::ranges::count(foldByFace_, noFold);
}

std::string CrossValidator::describeTrials(Index trialCount) const {
    Strings noises;
    for (const CorruptionSpec& noise : probeNoises_)
        noises.push_back(toText(noise));
    const Dataset& dataset = faceSource_.getDataset();
    return std::format("Tried {} by {}-fold cross-validation on {} training images of {}{}{}.",
                       formatCount(trialCount, "pipeline", "pipelines"), foldCount_, getHeldOutCount(),
                       formatClassCount(dataset, personCount_),
                       dataset.groupAttribute.empty() ? "" : ", each " + dataset.groupAttribute + " in one fold",
                       noises.empty() ? "" : ", probed with the noise " + joinText(noises, " and "));
}

Image CrossValidator::makeProbeFace(Index column) const {
    const Image& face = faces_[column % std::ssize(faces_)];
    if (probeNoises_.empty())
        return face;
    return applyCorruption(face, probeNoises_[column / std::ssize(faces_) / probesPerNoise],
                           random_.makeStream("probe", column));
}

std::shared_ptr<const CrossValidator::PreprocessedColumns>
CrossValidator::preprocessColumns(const std::vector<Step>& steps, const PipelineSpec& pipeline) {
    const Strings preprocess = toTexts(steps);
    const bool hasSameSteps = cachedColumns_ && cachedColumns_->preprocess == preprocess;
    if (hasSameSteps && cachedColumns_->augment == pipeline.config.augment)
        return cachedColumns_;
    const Preprocessor preprocessor(steps, faceSource_.getDataset().workingSize);
    const Index faceCount = std::ssize(faces_);
    const auto preprocessAll = [&](Index versionCount, const FaceProvider& getFace) {
        Matrix result(preprocessor.getOutputSize().getPixelCount(), versionCount * faceCount);
        parallelFor(result.cols(), [&](Index j) { result.col(j) = preprocessor.transform(getFace(j)).reshaped(); });
        return result;
    };
    const Augmentation& augmentation = pipeline.augmentation;
    Matrix gallery = preprocessAll(augmentation.getVersionCount(), [&](Index j) {
        return augmentation.makeVersion(faces_[j % faceCount], static_cast<int>(j / faceCount),
                                        random_.makeStream("gallery", j));
    });
    Matrix probes;
    if (probeNoises_.empty())
        probes = gallery.leftCols(faceCount);
    else if (hasSameSteps)
        probes = cachedColumns_->probes;
    else
        probes = preprocessAll(probesPerNoise * std::ssize(probeNoises_), [&](Index j) { return makeProbeFace(j); });
    return cachedColumns_ = std::make_shared<const PreprocessedColumns>(
               preprocess, pipeline.config.augment, preprocessor, std::move(gallery), std::move(probes));
}

Matrix CrossValidator::scoreFold(const PipelineSpec& pipeline, const PreprocessedColumns& inputs,
                                 const PreprocessedColumns* descriptorColumns, const Indices& trainingFaces,
                                 const Indices& heldOutFaces) const {
    const Index faceCount = std::ssize(faces_);
    const auto getVersionColumns = [&](int index) -> Matrix {
        return inputs.gallery.middleCols(index * faceCount, faceCount)(Eigen::all, trainingFaces);
    };
    const auto getDescriptors = [&](int index, const Indices& columns) {
        Indices selected(columns.size());
        std::ranges::transform(columns, selected.begin(),
                               [&](int j) { return index * static_cast<int>(faceCount) + trainingFaces[j]; });
        return gatherColumns(descriptorColumns->gallery, selected);
    };
    TrainingSet set{
        inputs.preprocessor, getVersionColumns(0), {}, Strings(personCount_), Vector(std::ssize(trainingFaces)),
        getVersionColumns,   getDescriptors};
    for (const int face : trainingFaces) {
        set.weights(std::ssize(set.labels)) = faceSource_.getDataset().samples[samples_[face]].weight;
        set.labels.push_back(labels_[face]);
    }
    if (pipeline.method->validate != nullptr)
        pipeline.method->validate({set.x.rows(), set.x.cols(), personCount_}, pipeline.parameters);
    const Indices probes = expandToAllVersions(inputs.probes.cols(), faceCount, heldOutFaces);
    return scoreInputs(fitModel(pipeline, set, random_, Monitor::silent()), inputs.probes(Eigen::all, probes),
                       [&](Index j) { return makeProbeFace(probes[j]); });
}

Trial CrossValidator::validate(const PipelineSpec& pipeline) {
    // A margin of one standard deviation has the loss 0.12, and a tie has 0.5.
    constexpr double steepness = 2;
    const auto descriptorColumns =
        pipeline.descriptor.empty() ? nullptr : preprocessColumns(makeDescriptorSteps(pipeline), pipeline);
    const auto inputs = preprocessColumns(pipeline.steps, pipeline);
    Trial trial{pipeline.config};
    double probeCount = 0;
    for (int fold = 0; fold < foldCount_; ++fold) {
        Indices trainingFaces;
        Indices heldOutFaces;
        for (int face = 0; face < std::ssize(faces_); ++face)
            (foldByFace_[face] == fold ? heldOutFaces : trainingFaces).push_back(face);
        if (heldOutFaces.empty())
            continue;
        const Matrix scores = scoreFold(pipeline, *inputs, descriptorColumns.get(), trainingFaces, heldOutFaces);
        const Vector deviations = computeScoreDeviations(scores);
        for (Index j = 0; j < scores.cols(); ++j) {
            const double margin = computeNormalizedMargin(
                scores.col(j), labels_[heldOutFaces[j % std::ssize(heldOutFaces)]], deviations(j));
            trial.accuracy += margin > 0 ? 1 : 0;
            trial.marginLoss += 1 / (1 + std::exp(steepness * margin));
        }
        probeCount += static_cast<double>(scores.cols());
    }
    trial.accuracy /= probeCount;
    trial.marginLoss /= probeCount;
    return trial;
}

} // namespace facefactor
