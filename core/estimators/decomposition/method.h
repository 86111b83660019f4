#pragma once

#include "core/base/random.h"
#include "core/estimators/decomposition/fit_result.h"
#include "core/linalg/missing_values.h"

namespace facefactor {

namespace setting {
/// Every method with a random initialization has this parameter.
inline constexpr Parameter<Auto<int>> initSeed{
    "init-seed",
    "Start's seed",
    autoValue,
    {0, 2e9},
    "Seeds the start of training alone, so that the splits and the noise stay the same. Auto is the run's seed.",
    true};
} // namespace setting

/// What is known of the training images before any is preprocessed.
struct TrainingShape {
    Index featureCount = 0;
    Index sampleCount = 0;
    /// 0 without labels.
    int classCount = 0;
    /// The step or variable that leaves negative values, such as "the step 'standardize'"; empty if there are none.
    std::string negativeValueSource{};
};

struct FitContext {
    /// Pixels x images.
    const Matrix& x;
    ImageSize imageSize;
    /// From 0 to `classCount` - 1; empty without labels.
    const std::vector<int>& labels;
    int classCount;
    /// The user's weight for each image.
    const Vector& sampleWeights;
    const Parameters& parameters;
    Random random;
    Monitor& monitor;
    /// May be null.
    DistanceCache* distanceCache = nullptr;
    /// Null, or where `x` holds only an estimate of a missing value. `fitMethod` sets it.
    const MissingMask* missing = nullptr;

    /// The same for another matrix of the same samples.
    [[nodiscard]] FitContext withData(const Matrix& data) const {
        return {data, imageSize, labels, classCount, sampleWeights, parameters, random, monitor};
    }
    [[nodiscard]] TrainingShape getShape() const { return {x.rows(), x.cols(), classCount}; }
};

struct MethodTraits {
    bool needsNonNegative = false;
    bool needsLabels = false;
    /// With the default settings, no stage's objective ever rises.
    bool isMonotone = false;
    /// It fits X ~ W H to the observed values alone.
    bool acceptsMissingValues = false;
};

/// What a pipeline has wherever the user names nothing.
struct Preset {
    Strings preprocess;
    std::string classifier;
    /// In place of the defaults of the method and the classifier.
    Settings settings{};
};

/// Everything about one method. Its form, flags, validation, saving and contract test follow from this.
struct Method {
    std::string id;
    std::string title;
    /// Its objective, on one line.
    std::string formula{};
    /// The heading that it is listed under.
    std::string family;
    /// One or two sentences for someone choosing a method.
    std::string summary;
    std::string citation{};
    ParameterSpecs parameters{};
    MethodTraits traits{};
    /// What the preset "paper" chooses: the setup of its own paper, or of the one that it is a rival in.
    std::optional<Preset> paperPreset{};
    /// Refuses settings that cannot work on this data; may be null.
    void (*validate)(const TrainingShape& shape, const Parameters& parameters) = nullptr;
    FitResult (*fit)(FitContext& context) = nullptr;
    /// The floats that it holds beyond a few copies of the data and the factors; may be null.
    double (*estimateExtraFloats)(const TrainingShape& shape, const Parameters& parameters) = nullptr;
    /// The objective, if these settings make it another than `formula`; may be null, or give null.
    const char* (*getAlternativeFormula)(const Parameters& parameters) = nullptr;

    /// Whether it is fitted in this process, and so gives a transformer for new images.
    [[nodiscard]] bool canTransform() const { return fit != nullptr; }
};

/// Every method that is fitted in this process, in the order shown to users.
std::vector<Method> getDecompositionMethods();

} // namespace facefactor
