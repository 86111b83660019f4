#pragma once

#include "core/report/charts/run_charts.h"
#include "core/report/figures/figure.h"
#include "core/report/inspection/imputation.h"

namespace facefactor {

/// Column `column` of one of the imputation's matrices, in gray, with missing pixels in blue. The three versions of a
/// sample share one scale.
QImage renderImputedImage(const Imputation& imputation, const Matrix& images, Index column);

/// For each run with missing pixels, rows of faces: clean if known, as given, and filled in, with RMSE and PSNR. They
/// are test images if those have missing pixels.
ImageSheet makeImputationSheet(const std::vector<PlottedRun>& runs);

} // namespace facefactor
