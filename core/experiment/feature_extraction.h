#pragma once

#include "core/biometrics/model.h"
#include "core/pipeline/other_faces.h"

namespace facefactor {

struct DatasetFeatures {
    /// The sample of each column of `features`.
    Indices samples;
    /// Features x samples.
    Matrix features{};
    /// Messages for the user, in complete sentences.
    Strings warnings{};
};

/// Whether `model` was trained on feature vectors, and not on images.
bool takesFeatureVectors(const Model& model);

/// The features that the model's classifier receives for each included sample of `dataset`, without occlusion handling.
/// If the model detects faces, samples without one are omitted. Throws an Error if the model cannot transform new
/// images, or if feature vectors have another length than in training.
DatasetFeatures transformDataset(const Model& model, Dataset dataset, Monitor& monitor);

struct DatasetEmbeddings {
    /// The main faces in the order of their samples, and then any others.
    std::vector<SampleFace> faces;
    Strings warnings{};
};

/// Embeds the main face of each included sample that has one, and with `includesOtherFaces` its other faces too.
DatasetEmbeddings embedDataset(const EmbeddingModel& network, const std::shared_ptr<const Dataset>& dataset,
                               bool includesOtherFaces, Monitor& monitor);

} // namespace facefactor
