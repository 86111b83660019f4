#pragma once

#include "core/report/charts/run_charts.h"
#include "ui/style/images.h"

namespace facefactor {

/// The images and charts of the overview page, computed in a worker thread.
struct RunOverview {
    /// The bases with the highest energy; for an embedding network, its components overlaid on sample faces.
    std::vector<CaptionedImage> bases{};
    /// Consecutive pairs: the probe as tested, and the nearest training image of the predicted person.
    std::vector<CaptionedImage> misclassifications{};
    /// The test sample of each pair.
    Indices misclassifiedSamples{};
    /// A sentence that describes the effect in `breakdown`; empty if no effect is significant.
    QString finding{};
    CurveChart breakdown{};
};

RunOverview computeRunOverview(const PlottedRun& plotted);

/// Renders the first bases, in `order` if it is not empty. `images` is pixels x bases.
std::vector<CaptionedImage> renderLeadingBases(const Matrix& images, ImageSize size, bool isSigned,
                                               const Indices& order = {});

} // namespace facefactor
