#include "core/report/inspection/error_kind.h"

#include "core/report/inspection/run_description.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace facefactor {
namespace {

/// Reads the first term of Method::formula, which is where a method declares its objective.
ErrorKind classifyFormula(std::string_view formula) {
    constexpr std::string_view pixelResidual = "min ‖X − ";
    constexpr std::array<std::string_view, 3> mappedResiduals{"min ‖φ(X) − ", "min ‖√K − ", "min ‖Xᵖ − "};
    if (std::ranges::any_of(mappedResiduals, [&](std::string_view prefix) { return formula.starts_with(prefix); }))
        return ErrorKind::FeatureSpace;
    const bool isSquaredPixelNorm = formula.starts_with(pixelResidual) &&
                                    formula.find("‖", pixelResidual.size()) == formula.find("‖²", pixelResidual.size());
    return isSquaredPixelNorm ? ErrorKind::Pixel : ErrorKind::Other;
}

} // namespace

ErrorKind classifyObjective(const PipelineSpec& pipeline) {
    return classifyFormula(getObjectiveFormula(pipeline));
}

ErrorKind classifyReconstructionError(const Method& method) {
    return classifyFormula(method.formula) == ErrorKind::FeatureSpace ? ErrorKind::FeatureSpace : ErrorKind::Pixel;
}

std::string describeErrorKind(ErrorKind kind) {
    return kind == ErrorKind::Pixel          ? "Relative pixel error"
           : kind == ErrorKind::FeatureSpace ? "Relative feature-space error"
                                             : "Objective (first iteration = 1)";
}

} // namespace facefactor
