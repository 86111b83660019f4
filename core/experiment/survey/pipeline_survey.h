#pragma once

#include "core/estimators/selection/survey.h"
#include "core/experiment/run.h"

namespace facefactor {

/// A survey of one setting of a pipeline.
struct PipelineSurvey {
    Survey survey;
    /// As requested.
    PipelineConfig pipeline{};
    Protocol protocol{};
    /// The shape of a basis image.
    ImageSize basisSize{};
    std::string datasetName{};
    Index imageCount = 0;
    /// In complete sentences.
    Strings warnings{};
};

/// Surveys the pipeline on the training images of the protocol's first split, with its training noise, and reads no
/// other image. With labels, it adds the accuracy of the whole pipeline, cross-validated on those images. Throws an
/// Error that names the field if the pipeline or `options` are invalid.
PipelineSurvey surveyPipeline(const std::shared_ptr<const Dataset>& dataset, const PipelineConfig& config,
                              const Protocol& protocol, const SurveyOptions& options, Monitor& monitor);

/// A run's own bases, and those of restarts on the same training images.
struct RunStability {
    BasisImages bases;
    ImageSize basisSize{};
    std::vector<Restart> restarts{};
    BasisStability stability{};
};

/// Refits the run's first split `restartCount` times from random initializations. Throws an Error if the run has no
/// dataset, or if its method has no bases or no random initialization.
RunStability measureStability(const Run& run, int restartCount, Monitor& monitor);

} // namespace facefactor
