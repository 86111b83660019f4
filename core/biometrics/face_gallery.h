#pragma once

#include "core/biometrics/occlusion/descriptor_gallery.h"
#include "core/biometrics/occlusion/robust_coder.h"
#include "core/pipeline/fitted_pipeline.h"
#include "core/pipeline/training_set.h"

namespace facefactor {

/// A face to add to a gallery.
struct EnrollmentSample {
    /// The name of the image file.
    std::string name;
    /// If the pipeline has an embedding model and the face has no embedding, it is computed from the gray values.
    AlignedFace face;
};

/// The known people with their images, the features of those images, and the classifier that is fitted to them.
/// Each function that takes a `pipeline` needs the one that the gallery was made with.
class FaceGallery {
public:
    struct State {
        /// Empty if it was trained without labels.
        Strings people{};
        /// The training images, in the order of the columns of the method's factors, then the enrolled ones. Release
        /// 0.2.0 left a blank entry for each image of a removed person.
        std::vector<GalleryImage> images{};
        int trainingImageCount = 0;
        /// The method's features: a column for each version of each image.
        LabeledFeatures features{};
        /// For each of those columns, an index into `images`. An image's columns are in the order of its versions.
        std::vector<int> imageOfColumn{};
        NamedMatrices classifierState{};
        /// With the robust projection and labels. It has an entry for each column of `features`.
        std::optional<RobustCoder> coder{};
        /// With a `coder` and a descriptor. It has an entry for each column of `features`.
        std::optional<DescriptorGallery> descriptors{};
    };

    FaceGallery() = default;
    /// Transforms the training images and their augmented versions, and fits the classifier if there are labels.
    FaceGallery(const FittedPipeline& pipeline, const TrainingSet& set, DistanceCache* distances = nullptr);
    /// Restores a stored gallery. Throws an Error that names the entry whose shape or indices are inconsistent.
    FaceGallery(const FittedPipeline& pipeline, State state);

    [[nodiscard]] const State& getState() const { return state_; }
    [[nodiscard]] const Strings& getPeople() const { return state_.people; }
    [[nodiscard]] const std::vector<GalleryImage>& getImages() const { return state_.images; }
    /// What the classifier is fitted to: the descriptors if there are any, else the method's features.
    [[nodiscard]] const LabeledFeatures& getClassifierInput() const;
    /// For each image, its columns of the features, by version; none for a blank entry.
    [[nodiscard]] std::vector<Indices> groupColumnsByImage() const;
    /// For each person, the indices of their images that have a thumbnail.
    [[nodiscard]] std::vector<Indices> groupImagesByPerson() const;

    /// Adds faces of the person `name`, who may be new, and refits the classifier.
    void enroll(const FittedPipeline& pipeline, std::string_view name, const std::vector<EnrollmentSample>& samples);
    /// Removes a person who has no training image, and refits the classifier.
    void removeEnrolled(const FittedPipeline& pipeline, int person);
    void renamePerson(int person, std::string name) { state_.people.at(person) = std::move(name); }
    /// Replaces the features by as many columns from elsewhere, and refits the classifier.
    void replaceFeatures(const FittedPipeline& pipeline, Matrix features);

private:
    /// Appends a column for each of `images`. `descriptors` is used only if the gallery has descriptors.
    void appendColumns(const FittedPipeline& pipeline, const Indices& images, const Matrix& inputs,
                       const Matrix& descriptors, DistanceCache* distances = nullptr);
    void refitCoder(const FittedPipeline& pipeline);
    void fitClassifier(const PipelineSpec& spec);

    State state_;
};

} // namespace facefactor
