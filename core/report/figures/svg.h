#pragma once

#include "core/report/figures/drawing.h"

#include <string>

namespace facefactor {

/// A self-contained svg element. Text stays text, so generating it needs no fonts.
std::string toSvg(const Drawing& drawing, const QString& description);

/// Enlarges `bitmap` by an integer factor to about `pixelsPerPoint`, so that viewers do not blur its pixels.
QImage upscaleNearest(const Drawing::Bitmap& bitmap, double pixelsPerPoint);

} // namespace facefactor
