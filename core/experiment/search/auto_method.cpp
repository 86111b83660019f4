// The method "auto": model selection by cross-validation for recognition, and graph clustering without labels.
#include "core/experiment/search/auto_method.h"

#include "core/experiment/search/auto_clustering.h"
#include "core/experiment/search/pipeline_search.h"

namespace facefactor {

MethodExtension makeAutoExtension() {
    static const PipelineSearch search;
    static const AutoClustering clustering;
    return {{.id = autoValue,
             .title = "Find best",
             .family = "Automatic",
             .summary = "Chooses preprocessing, augmentation, method and settings by cross-validation inside the "
                        "training images, and adds bases that check each probe for a cover and for noise.",
             .parameters = {setting::allowsNetwork},
             .traits = {.needsLabels = true}},
            {.selector = &search, .clustering = &clustering}};
}

} // namespace facefactor
