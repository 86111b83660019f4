// The identity transform: the features are the preprocessed pixels.
#include "core/estimators/decomposition/common/parameters.h"
#include "core/linalg/columns.h"

namespace facefactor {

Method describeIdentityMethod() {
    return {
        .id = "none",
        .title = "Pixels (no method)",
        .family = family::baseline,
        .summary = "The preprocessed pixels themselves: the baseline that every method should be shown against.",
        .paperPreset = Preset{{}, "knn"},
        .fit = [](FitContext& context) {
            FitResult result{
                .bases = {.caption = "No bases were learned: faces are compared as their preprocessing leaves them."}};
            result.factors["X"] = copyMatrix(context.x);
            return result;
        }};
}

} // namespace facefactor
