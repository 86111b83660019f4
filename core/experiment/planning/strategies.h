#pragma once

#include "core/biometrics/probe_features.h"
#include "core/biometrics/scoring.h"

namespace facefactor {

// Two of the strategies by which a method's id can change how a pipeline is run. Each base class is the behavior of an
// ordinary method. Implementations are stateless.

struct SelectedPipeline {
    PipelineSpec spec;
    std::optional<SearchResult> search{};
    /// The pipeline of `Model::fallback`.
    std::optional<PipelineSpec> fallback{};
};

/// Decides which pipeline is fitted for the one that was requested. This base class keeps it.
class ModelSelector {
public:
    virtual ~ModelSelector() = default;

    /// Whether it chooses the steps that a request leaves unset, an embedding model among them.
    [[nodiscard]] virtual bool selectsPreprocessing() const { return false; }
    /// Whether it chooses the method, among those that are fitted in this process and that fit in memory.
    [[nodiscard]] virtual bool selectsMethod() const { return false; }
    /// The step that is put first if the images are uncropped and the request has default steps.
    [[nodiscard]] virtual Step chooseFaceStep(const PipelineSpec& /*request*/) const { return parseStep("detect"); }
    /// Whether what it selects can be fitted to one person.
    [[nodiscard]] virtual bool acceptsOnePerson(const PipelineSpec& request) const {
        return facefactor::acceptsOnePerson(request);
    }
    /// The request with whatever it would take from this computer written into its settings, so that a stored result
    /// says what was run.
    [[nodiscard]] virtual PipelineSpec pinEnvironment(PipelineSpec request) const { return request; }

    /// Returns a pipeline that is valid for `samples`, and reads no other sample. `corruption` is the training noise.
    [[nodiscard]] virtual SelectedPipeline select(const PipelineSpec& request, PreprocessingCache& /*cache*/,
                                                  const Indices& /*samples*/,
                                                  const std::optional<Corruption>& /*corruption*/,
                                                  Monitor& /*monitor*/) const {
        return {request};
    }
};

struct ScoredProbes {
    /// People x probes; empty without probes.
    Matrix scores{};
    /// Set if scoring also produced the factors, as a command does that trains and tests in one call.
    std::optional<Model> completedModel{};
};

/// Fits a method and scores the probes of a split. This base class does both in this process.
class MethodBackend {
public:
    virtual ~MethodBackend() = default;

    /// Whether the settings and the data determine the result, so that a stored one may be reused.
    [[nodiscard]] virtual bool isReproducible() const { return true; }
    /// Whether settings that the method does not declare are passed on to it.
    [[nodiscard]] virtual bool acceptsCustomSettings() const { return false; }
    /// Throws an Error for `key` if it cannot name such a setting.
    virtual void validateCustomKey(const std::string& /*key*/) const {}
    /// A name to show in place of the method's, and of the settings that it declares.
    [[nodiscard]] virtual std::optional<std::string> makeDisplayName(const PipelineConfig& /*config*/) const {
        return {};
    }

    /// `distances` may be null.
    [[nodiscard]] virtual Model fit(const PipelineSpec& spec, const TrainingSet& set, Monitor& monitor,
                                    DistanceCache* distances) const {
        return fitModel(spec, set, Random(spec.config.seed), monitor, distances);
    }

    /// `probes` are preprocessed images in columns; there may be none. The other arguments are as for `scoreInputs`.
    [[nodiscard]] virtual ScoredProbes score(const Model& model, const Matrix& probes, const FaceProvider& getFace,
                                             DistanceCache* distances, std::vector<OcclusionMask>* occlusions) const {
        return {probes.cols() > 0 ? scoreInputs(model, probes, getFace, distances, occlusions) : Matrix()};
    }

    /// Features x probes, for a model as `fit` returned it. The arguments are as for `score`, with at least one probe.
    [[nodiscard]] virtual Matrix extractFeatures(const Model& model, const Matrix& probes,
                                                 const FaceProvider& getFace) const {
        return computeProbeFeatures(model, probes, getFace);
    }

    /// What k-means should cluster, for a model without labels: features x training images.
    [[nodiscard]] virtual const Matrix& getClusteringFeatures(const Model& model) const {
        const Matrix& codes = model.pipeline.getFitResult().codes;
        return codes.size() > 0 ? codes : model.gallery.getState().features.features;
    }
};

} // namespace facefactor
