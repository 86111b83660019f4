#pragma once

#include "core/pipeline/pipeline.h"

#include <string>

namespace facefactor {

/// Errors of different kinds are not comparable, so they never share an axis or a table.
enum class ErrorKind {
    /// The Frobenius norm of the residual of the preprocessed images.
    Pixel,
    /// The same norm in the feature space of the method's kernel.
    FeatureSpace,
    /// A divergence, a weighted or robust norm, a classification loss, or an external method's objective.
    Other
};

/// What the fit term of the pipeline's objective measures.
ErrorKind classifyObjective(const PipelineSpec& pipeline);

/// The space of FitResult::reconstructionError: Pixel or FeatureSpace.
ErrorKind classifyReconstructionError(const Method& method);

/// A title for an axis or a table.
std::string describeErrorKind(ErrorKind kind);

} // namespace facefactor
