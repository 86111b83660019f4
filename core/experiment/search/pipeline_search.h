#pragma once

#include "core/experiment/planning/pipeline_plan.h"

namespace facefactor {

/// Chooses between the face network and the best pipeline on pixels, by cross-validation on the training images.
class PipelineSearch final : public ModelSelector {
public:
    [[nodiscard]] bool selectsPreprocessing() const override { return true; }
    [[nodiscard]] bool selectsMethod() const override { return true; }
    [[nodiscard]] Step chooseFaceStep(const PipelineSpec& request) const override;
    [[nodiscard]] bool acceptsOnePerson(const PipelineSpec& request) const override;
    [[nodiscard]] PipelineSpec pinEnvironment(PipelineSpec request) const override;
    [[nodiscard]] SelectedPipeline select(const PipelineSpec& request, PreprocessingCache& cache,
                                          const Indices& samples, const std::optional<Corruption>& corruption,
                                          Monitor& monitor) const override;
};

/// The step by which a search uses its embedding model.
inline constexpr const char* embeddingStep = "network:signed";

/// Whether `request` may use its embedding model, and the faces in some of `samples` are wide enough for it.
bool canEmbedFaces(const PipelineSpec& request, const Dataset& dataset, const Indices& samples);

} // namespace facefactor
