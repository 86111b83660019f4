#pragma once

#include "core/report/figures/figure.h"
#include "core/report/inspection/nearest_sample_finder.h"

namespace facefactor {

/// A face to explain.
struct NamedFace {
    /// The name of its image.
    std::string name;
    AlignedFace face;
    /// The name of the true person, who need not be in the gallery; empty if unknown.
    std::string person{};
};

/// Draws `explainFace`. `getGalleryImage` returns the face of a gallery image by its index; without it, the model's
/// thumbnails are drawn.
ExplanationSheet makeExplanationSheet(const Model& model, const NamedFace& probe,
                                      const std::function<Image(int)>& getGalleryImage = {});

/// The same for a test sample of the finder's split, with the corruption and the model that it was tested with.
ExplanationSheet makeExplanationSheet(const NearestSampleFinder& finder, int testSample,
                                      Monitor& monitor = Monitor::silent());

/// Throws an Error if `method` is computed outside this process, so that the features of its test images are unknown.
void requireExplainable(const Method& method);

} // namespace facefactor
