#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/report/charts/run_charts.h"
#include "core/report/figures/figure.h"
#include "core/report/inspection/feature_map_parts.h"

#include <QStringList>

namespace facefactor {

/// The basis images of each run that has any, by descending energy. In signed bases, mid-gray is zero.
ImageSheet makeBasisSheet(const std::vector<PlottedRun>& runs);

/// Rows of test faces: the originals, the faces with the first run's test corruption if it has any, and each run's
/// least-squares reconstruction of those. A robust model shows its own reconstruction instead.
ImageSheet makeReconstructionSheet(const std::vector<PlottedRun>& runs);

/// The gallery image `parts.images[face]` with `part` overlaid in its color, or with all parts if `part` is -1.
QImage renderPartOverlay(const Model& model, const FeatureMapParts& parts, int face, int part = -1);

/// A row with all parts, and then a row for each part.
ImageSheet makePartSheet(const Model& model, const FeatureMapParts& parts);

struct NamedFigure {
    /// Usable as a file name without suffix.
    std::string name;
    Figure figure;
};

/// All non-empty figures of `runs`. `attribute` selects the accuracy breakdown, and may be empty.
std::vector<NamedFigure> makeFigures(const std::vector<PlottedRun>& runs, const std::string& attribute);

/// All non-empty figures of `sweep`: along each axis, and at its best grid point. If `mayTrain`, the methods are
/// refitted at that point to draw their bases.
std::vector<NamedFigure> makeFigures(const SweepResults& sweep, bool mayTrain, Monitor& monitor);

/// All settings that produced a figure, one line per run or method.
QStringList describeProvenance(const std::vector<PlottedRun>& runs);
QStringList describeProvenance(const SweepResults& sweep, int cell);

} // namespace facefactor
