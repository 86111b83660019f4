#include "core/biometrics/face_gallery.h"

#include "core/base/parallel.h"
#include "core/biometrics/gallery_validation.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <numeric>

namespace facefactor {
namespace {

Indices makeIndexRange(Index first, Index count) {
    Indices indices(count);
    std::ranges::iota(indices, static_cast<int>(first));
    return indices;
}

/// An empty descriptor gallery with a reduction to `rank` directions, learned from a sample of bounded size.
DescriptorGallery fitDescriptorReduction(const TrainingSet& set, Index rank) {
    constexpr Index maxValueCount = 20'000'000;
    constexpr Index maxPersonCount = 2500;
    const auto personCount = static_cast<int>(set.people.size());
    const Index maxImageCount = std::max(maxValueCount / set.computeDescriptors(0, {0}).rows(), 2 * rank);
    auto imagesByPerson = groupIndicesByClass(set.labels, personCount);
    // Only people with several images contribute to the within-class scatter.
    std::ranges::stable_partition(imagesByPerson, [](const Indices& images) { return images.size() > 1; });

    LabeledFeatures sample;
    Indices sampleImages;
    for (const Indices& images : imagesByPerson) {
        if (std::ssize(sampleImages) >= maxImageCount || sample.classCount > std::max(maxPersonCount, rank))
            break;
        const Index count = std::ssize(images);
        for (const int i :
             makeEvenlySpacedIndices(count, std::min(count, std::max<Index>(3, maxImageCount / personCount))))
            sampleImages.push_back(images[i]);
        sample.labels.resize(sampleImages.size(), sample.classCount++);
    }
    sample.features = set.computeDescriptors(0, sampleImages);
    return makeReducedGallery(sample, rank);
}

} // namespace

FaceGallery::FaceGallery(const FittedPipeline& pipeline, const TrainingSet& set, DistanceCache* distances)
    : state_{set.people, std::vector<GalleryImage>(set.x.cols()), static_cast<int>(set.x.cols())} {
    // All the descriptors of a large gallery would not fit in memory.
    constexpr Index descriptorBatchSize = 2048;
    const PipelineSpec& spec = pipeline.getSpec();
    const Index imageCount = set.x.cols();
    const bool hasLabels = !set.people.empty();
    parallelFor(set.makeImage ? imageCount : 0, [&](Index j) { state_.images[j] = set.makeImage(j); });
    for (Index j = 0; j < imageCount; ++j)
        state_.images[j].person = hasLabels ? set.labels[j] : unlabeled;

    if (spec.isRobust && hasLabels) {
        const BasisImages& bases = pipeline.getFitResult().bases;
        state_.coder = fitRobustCoder(bases.images, bases.offset, set.x, pipeline.getInputSize());
        if (!spec.descriptor.empty())
            state_.descriptors =
                spec.descriptorRank > 0 ? fitDescriptorReduction(set, spec.descriptorRank) : DescriptorGallery{};
    }

    const auto appendVersion = [&](int version, const Matrix& inputs) {
        if (!state_.descriptors) {
            appendColumns(pipeline, makeIndexRange(0, imageCount), inputs, {}, distances);
            return;
        }
        for (Index first = 0; first < imageCount; first += descriptorBatchSize) {
            const Indices batch = makeIndexRange(first, std::min(descriptorBatchSize, imageCount - first));
            appendColumns(pipeline, batch, gatherColumns(inputs, batch), set.computeDescriptors(version, batch),
                          distances);
        }
    };
    appendVersion(0, set.x);
    for (int version = 1; version < spec.augmentation.getVersionCount() && hasLabels; ++version)
        appendVersion(version, set.computeAugmented(version));
    requireFiniteResult(state_.features.features);
    fitClassifier(spec);
}

FaceGallery::FaceGallery(const FittedPipeline& pipeline, State state) : state_(std::move(state)) {
    validateGallery(pipeline, state_);
}

const LabeledFeatures& FaceGallery::getClassifierInput() const {
    return state_.descriptors ? state_.descriptors->gallery : state_.features;
}

std::vector<Indices> FaceGallery::groupColumnsByImage() const {
    return groupIndicesByClass(state_.imageOfColumn, static_cast<int>(state_.images.size()));
}

std::vector<Indices> FaceGallery::groupImagesByPerson() const {
    std::vector<Indices> groups(state_.people.size());
    for (int i = 0; i < std::ssize(state_.images); ++i) {
        if (const GalleryImage& image = state_.images[i]; image.person != unlabeled && image.thumbnail.size() > 0)
            groups[image.person].push_back(i);
    }
    return groups;
}

void FaceGallery::enroll(const FittedPipeline& pipeline, std::string_view name,
                         const std::vector<EnrollmentSample>& samples) {
    const auto person = static_cast<int>(std::ranges::find(state_.people, name) - state_.people.begin());
    if (person == std::ssize(state_.people))
        state_.people.emplace_back(name);

    const PipelineSpec& spec = pipeline.getSpec();
    const Preprocessor& preprocessor = pipeline.getPreprocessor();
    Matrix inputs(pipeline.getInputSize().getPixelCount(), std::ssize(samples) * spec.augmentation.getVersionCount());
    Matrix descriptors(state_.descriptors ? state_.descriptors->mean.size() : 0, inputs.cols());
    Indices images;
    for (const EnrollmentSample& sample : samples) {
        const AlignedFace face =
            sample.face.embedding.size() > 0 ? sample.face : pipeline.getExtractor().makeFace(sample.face.image);
        const Random random = Random(pipeline.getConfig().seed).makeStream("enrol", state_.images.size());
        for (int version = 0; version < spec.augmentation.getVersionCount(); ++version) {
            const Image augmented =
                spec.augmentation.makeVersion(face.image, version, random.makeStream("augment", version));
            const Index column = std::ssize(images);
            inputs.col(column) =
                (version == 0 ? preprocessor.transform(face) : preprocessor.transform(augmented)).reshaped();
            if (state_.descriptors)
                descriptors.col(column) = applySteps(spec.descriptor, augmented).reshaped();
            images.push_back(static_cast<int>(state_.images.size()));
        }
        state_.images.push_back(makeGalleryImage(sample.name, person, face));
    }
    appendColumns(pipeline, images, inputs, descriptors);
    refitCoder(pipeline);
    fitClassifier(spec);
}

void FaceGallery::removeEnrolled(const FittedPipeline& pipeline, int person) {
    std::vector<GalleryImage> images;
    Indices newIndices;
    for (GalleryImage& image : state_.images) {
        newIndices.push_back(image.person == person ? -1 : static_cast<int>(images.size()));
        if (image.person == person)
            continue;
        image.person -= image.person > person ? 1 : 0;
        images.push_back(std::move(image));
    }
    state_.images = std::move(images);
    state_.people.erase(state_.people.begin() + person);

    Indices columns;
    Indices labels;
    const Indices oldImageOfColumn = std::exchange(state_.imageOfColumn, {});
    for (int column = 0; column < std::ssize(oldImageOfColumn); ++column) {
        if (const int image = newIndices[oldImageOfColumn[column]]; image >= 0) {
            columns.push_back(column);
            labels.push_back(state_.images[image].person);
            state_.imageOfColumn.push_back(image);
        }
    }
    const auto keepColumns = [&](LabeledFeatures& gallery) {
        gallery = {gatherColumns(gallery.features, columns), labels, static_cast<int>(state_.people.size())};
    };
    keepColumns(state_.features);
    if (state_.descriptors)
        keepColumns(state_.descriptors->gallery);
    refitCoder(pipeline);
    fitClassifier(pipeline.getSpec());
}

void FaceGallery::replaceFeatures(const FittedPipeline& pipeline, Matrix features) {
    state_.features.features = std::move(features);
    fitClassifier(pipeline.getSpec());
}

void FaceGallery::appendColumns(const FittedPipeline& pipeline, const Indices& images, const Matrix& inputs,
                                const Matrix& descriptors, DistanceCache* distances) {
    const auto append = [&](LabeledFeatures& gallery, Matrix features) {
        if (gallery.features.cols() == 0) {
            gallery.features = std::move(features);
        } else {
            gallery.features.conservativeResize(features.rows(), gallery.features.cols() + features.cols());
            gallery.features.rightCols(features.cols()) = features;
        }
        for (const int image : images) {
            if (!state_.people.empty())
                gallery.labels.push_back(state_.images[image].person);
        }
        gallery.classCount = static_cast<int>(state_.people.size());
    };
    state_.imageOfColumn.append_range(images);
    append(state_.features, pipeline.transform(inputs, distances));
    if (state_.coder)
        addToCoder(*state_.coder, inputs, pipeline.getInputSize());
    if (state_.descriptors)
        append(state_.descriptors->gallery, reduceDescriptors(*state_.descriptors, descriptors));
}

/// The learned bases do not span an enrolled person, whose distinctive features would be detected as an occlusion. So
/// the enrolled faces join the bases, and the coder is fitted again from the thumbnails.
void FaceGallery::refitCoder(const FittedPipeline& pipeline) {
    if (!state_.coder)
        return;
    const Index columnCount = std::ssize(state_.imageOfColumn);
    Indices versionCounts(state_.images.size());
    Indices versions;
    Indices originals;
    Indices enrolledOriginals;
    for (int column = 0; column < columnCount; ++column) {
        const int image = state_.imageOfColumn[column];
        requireModelEntry(state_.images[image].thumbnail.size() > 0, "images", "all have a thumbnail");
        versions.push_back(versionCounts[image]++);
        if (versions.back() == 0)
            originals.push_back(column);
        if (versions.back() == 0 && image >= state_.trainingImageCount)
            enrolledOriginals.push_back(column);
    }
    const Preprocessor& preprocessor = pipeline.getPreprocessor();
    const Random random = Random(pipeline.getConfig().seed).makeStream("check");
    Matrix inputs(pipeline.getInputSize().getPixelCount(), columnCount);
    parallelFor(columnCount, [&](Index j) {
        const Image face = restoreFace(state_.images[state_.imageOfColumn[j]].thumbnail, preprocessor.getFaceSize());
        const Image augmented =
            pipeline.getSpec().augmentation.makeVersion(face, versions[j], random.makeStream("column", j));
        inputs.col(j) = preprocessor.transform(augmented).reshaped();
    });

    const BasisImages& learned = pipeline.getFitResult().bases;
    Matrix bases(inputs.rows(), learned.images.cols() + std::ssize(enrolledOriginals));
    bases << learned.images, inputs(Eigen::all, enrolledOriginals);
    RobustCoder coder = fitRobustCoder(bases, learned.offset, inputs(Eigen::all, originals), pipeline.getInputSize());
    addToCoder(coder, inputs, pipeline.getInputSize());
    state_.coder = std::move(coder);
}

void FaceGallery::fitClassifier(const PipelineSpec& spec) {
    if (state_.people.empty())
        return;
    if (auto& descriptors = state_.descriptors; descriptors && !descriptors->reduction)
        fitDescriptorStatistics(*descriptors, descriptors->gallery.features);
    state_.classifierState = spec.classifier->fit(getClassifierInput(), spec.parameters);
}

} // namespace facefactor
