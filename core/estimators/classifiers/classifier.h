#pragma once

#include "core/base/parameters.h"

namespace facefactor {

/// A classifier's training set.
struct LabeledFeatures {
    /// Features x samples.
    Matrix features;
    /// The class of each sample, in [0, `classCount`). Every class has at least one sample.
    std::vector<int> labels{};
    int classCount = 0;
};

/// The maximum number of samples for which a classifier stores the full kernel matrix. Solving it takes cubic time.
inline constexpr Index maxExactGallerySize = 4000;

/// The descriptor of a classifier. In each function, `probes` is features x probes.
struct Classifier {
    std::string id;
    std::string title;
    std::string help;
    /// Their keys begin with "classifier.".
    ParameterSpecs parameters{};
    /// Returns the fitted state, which `decisionFunction` receives along with the gallery.
    NamedMatrices (*fit)(const LabeledFeatures& gallery, const Parameters& parameters) = nullptr;
    /// Returns classes x probes; a higher score means more similar.
    Matrix (*decisionFunction)(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                               const Matrix& probes) = nullptr;
    /// Leave-one-out scores, classes x probes: probe j is scored as if sample `heldOutIndices[j]` were not in the
    /// gallery. That sample's class must have another sample. Null if the classifier has no closed form for this.
    Matrix (*scoreLeaveOneOut)(const LabeledFeatures& gallery, const Parameters& parameters, const Matrix& probes,
                               const std::vector<int>& heldOutIndices) = nullptr;
};

const std::vector<Classifier>& getClassifiers();
/// Throws an Error that lists the valid ids if `id` is unknown.
const Classifier& findClassifier(std::string_view id);

} // namespace facefactor
