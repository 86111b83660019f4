#include "core/biometrics/enrollment.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/biometrics/calibration.h"
#include "core/biometrics/scoring.h"
#include "core/data/image_operations.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

std::string_view validateName(std::string_view name) {
    if (trimWhitespace(name).empty())
        throw Error("A person's name cannot be empty.");
    return trimWhitespace(name);
}

int findPersonIndex(const Model& model, std::string_view name) {
    const Strings& people = model.gallery.getPeople();
    const auto person = std::ranges::find(people, validateName(name));
    if (person == people.end())
        throw Error(std::format("The model knows nobody called '{}'.", trimWhitespace(name)));
    return static_cast<int>(person - people.begin());
}

bool mentionsPerson(const std::string& warning, const std::string& person) {
    return warning.contains("'" + person + "'");
}

void eraseWarningsAbout(Model& model, int person) {
    std::erase_if(model.record.warnings, [&](const std::string& warning) {
        return mentionsPerson(warning, model.gallery.getPeople()[person]);
    });
}

/// The gallery of a model without one person, as the source of a training set.
class RemainingImages {
public:
    RemainingImages(const Model& model, int removedPerson)
        : pipeline_(model.pipeline), gallery_(model.gallery.getState()), removedPerson_(removedPerson),
          columnsByImage_(model.gallery.groupColumnsByImage()) {
        for (int i = 0; i < std::ssize(gallery_.images); ++i) {
            const GalleryImage& image = gallery_.images[i];
            if (image.person == unlabeled || image.person == removedPerson)
                continue;
            requireModelEntry(image.thumbnail.size() > 0 &&
                                  std::ssize(columnsByImage_[i]) == pipeline_.getSpec().augmentation.getVersionCount(),
                              "images", "each have a thumbnail, and a gallery column for each augmented version");
            images_.push_back(i);
        }
    }

    /// The result holds references to this object.
    [[nodiscard]] TrainingSet makeTrainingSet() const {
        TrainingSet set{pipeline_.getPreprocessor(), computeInputs(0), {}, gallery_.people};
        set.people.erase(set.people.begin() + removedPerson_);
        for (const int i : images_)
            set.labels.push_back(gallery_.images[i].person - (gallery_.images[i].person > removedPerson_ ? 1 : 0));
        set.weights = Vector::Ones(set.x.cols());
        set.computeAugmented = [this](int version) { return computeInputs(version); };
        set.computeDescriptors = [this](int version, const Indices& subset) {
            return computeDescriptors(version, subset);
        };
        set.makeImage = [this](Index j) { return gallery_.images[images_[j]]; };
        return set;
    }

    /// The thumbnail of remaining image `j`, resized to the size of an extracted face.
    [[nodiscard]] Image restoreImage(Index j) const {
        return restoreFace(gallery_.images[images_[j]].thumbnail, pipeline_.getPreprocessor().getFaceSize());
    }

private:
    [[nodiscard]] Image restoreVersion(Index j, int version) const {
        const Random random = Random(pipeline_.getConfig().seed).makeStream("augment", version).makeStream("image", j);
        return pipeline_.getSpec().augmentation.makeVersion(restoreImage(j), version, random);
    }

    [[nodiscard]] Matrix gatherStoredColumns(const Matrix& features, int version, const Indices& subset) const {
        Indices columns(subset.size());
        std::ranges::transform(subset, columns.begin(), [&](int j) { return columnsByImage_[images_[j]][version]; });
        return gatherColumns(features, columns);
    }

    [[nodiscard]] Matrix computeInputs(int version) const {
        // Without a transformer, the stored features are the exact inputs.
        if (const Transformer& transformer = pipeline_.getFitResult().transformer;
            transformer.network.empty() && transformer.kernel.empty() && transformer.weights.size() == 0) {
            Indices all(images_.size());
            std::ranges::iota(all, 0);
            return gatherStoredColumns(gallery_.features.features, version, all);
        }
        Matrix inputs(pipeline_.getInputSize().getPixelCount(), std::ssize(images_));
        parallelFor(inputs.cols(), [&](Index j) {
            AlignedFace face{restoreVersion(j, version),
                             version == 0 ? gallery_.images[images_[j]].embedding : Vector()};
            inputs.col(j) = pipeline_.getPreprocessor().transform(std::move(face)).reshaped();
        });
        return inputs;
    }

    [[nodiscard]] Matrix computeDescriptors(int version, const Indices& subset) const {
        const DescriptorGallery& stored = gallery_.descriptors.value();
        // A reduction was learned from the removed person too.
        if (!stored.reduction)
            return gatherStoredColumns(stored.gallery.features, version, subset);
        Matrix descriptors(stored.mean.size(), std::ssize(subset));
        parallelFor(descriptors.cols(), [&](Index j) {
            descriptors.col(j) =
                applySteps(pipeline_.getSpec().descriptor, restoreVersion(subset[j], version)).reshaped();
        });
        return descriptors;
    }

    const FittedPipeline& pipeline_;
    const FaceGallery::State& gallery_;
    int removedPerson_;
    std::vector<Indices> columnsByImage_;
    /// Indices into the gallery's images.
    Indices images_;
};

/// Replaces a rank that is infeasible for the remaining images by the method's default.
PipelineSpec adaptRank(const PipelineSpec& spec, const TrainingSet& set) {
    const Method& method = *spec.method;
    const TrainingShape shape{set.x.rows(), set.x.cols(), static_cast<int>(set.people.size())};
    if (method.validate == nullptr || tryInvoke([&] { method.validate(shape, spec.parameters); }))
        return spec;
    const auto rank = std::ranges::find(method.parameters, setting::rank.key, &ParameterSpec::key);
    PipelineSpec adapted = rank == method.parameters.end() ? spec : replaceSetting(spec, rank->key, rank->defaultValue);
    method.validate(shape, adapted.parameters);
    return adapted;
}

Model refitWithoutPerson(const Model& model, int person, Monitor& monitor) {
    const RemainingImages remaining(model, person);
    const TrainingSet set = remaining.makeTrainingSet();
    Model refitted =
        fitModel(adaptRank(model.pipeline.getSpec(), set), set, Random(model.pipeline.getConfig().seed), monitor);
    refitted.comparator = model.comparator;
    refitted.threshold.setFalseAcceptRate(model.threshold.getFalseAcceptRate());
    refitted.cropGeometry = model.pipeline.getPreprocessor().detectsFaces()
                                ? model.cropGeometry
                                : estimateCropGeometry(model.cropGeometry.sourceSize, set.x.cols(),
                                                       [&](Index j) { return remaining.restoreImage(j); });

    TrainingRecord& record = refitted.record;
    record.datasetName = model.record.datasetName;
    record.inputChanges = model.record.inputChanges;
    if (model.record.search)
        record.search = SearchResult{.summary = "The trials were erased when a person was removed."};
    for (const std::string& warning : model.record.warnings) {
        if (std::ranges::any_of(set.people, [&](const std::string& other) { return mentionsPerson(warning, other); }))
            record.warnings.push_back(warning);
    }
    return refitted;
}

} // namespace

Model enrollPerson(Model model, std::string_view person, const std::vector<EnrollmentSample>& samples) {
    requireLabels(model);
    if (samples.empty())
        throw Error("Enrolling needs at least one image.");
    model.gallery.enroll(model.pipeline, validateName(person), samples);
    if (model.fallback) {
        std::vector<EnrollmentSample> crops;
        crops.reserve(samples.size());
        const ImageSize size = model.fallback->pipeline.getPreprocessor().getFaceSize();
        for (const auto& [name, face] : samples)
            crops.push_back(
                {name, {resizeImage(face.fallbackImage.size() > 0 ? face.fallbackImage : face.image, size)}});
        model.fallback = std::make_shared<const Model>(enrollPerson(*model.fallback, person, crops));
    }
    calibrateModel(model);
    return model;
}

Model renamePerson(Model model, std::string_view person, std::string_view newName) {
    const int index = findPersonIndex(model, person);
    const Strings& people = model.gallery.getPeople();
    if (people[index] != validateName(newName) && std::ranges::contains(people, trimWhitespace(newName)))
        throw Error(
            std::format("The model already knows someone called '{}'. Choose another name.", trimWhitespace(newName)));
    eraseWarningsAbout(model, index);
    if (model.fallback)
        model.fallback = std::make_shared<const Model>(renamePerson(*model.fallback, person, newName));
    model.gallery.renamePerson(index, std::string(trimWhitespace(newName)));
    return model;
}

bool hasTrainingImages(const Model& model, std::string_view person) {
    const FaceGallery::State& gallery = model.gallery.getState();
    return std::ranges::contains(gallery.images | std::views::take(gallery.trainingImageCount),
                                 findPersonIndex(model, person), &GalleryImage::person);
}

Model removePerson(Model model, std::string_view person, Monitor& monitor) {
    const int index = findPersonIndex(model, person);
    const std::size_t personCount = model.gallery.getPeople().size();
    if (personCount == 1)
        throw Error("A model needs at least one person. Enrol someone else first, or delete the model.");
    if (personCount == 2 && !acceptsOnePerson(model.pipeline.getSpec()))
        throw Error("A model needs at least two people. Enrol someone else first, or delete the model.");

    // A model of pixels needs two people.
    auto fallback = model.fallback && personCount > 2
                        ? std::make_shared<const Model>(removePerson(*model.fallback, person))
                        : nullptr;
    eraseWarningsAbout(model, index);
    if (hasTrainingImages(model, person))
        model = refitWithoutPerson(model, index, monitor);
    else
        model.gallery.removeEnrolled(model.pipeline, index);
    model.fallback = std::move(fallback);
    calibrateModel(model);
    return model;
}

} // namespace facefactor
