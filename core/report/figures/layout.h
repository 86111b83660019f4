#pragma once

#include "core/report/figures/drawing.h"
#include "core/report/figures/figure.h"

namespace facefactor {

// Each lays out a figure for print, `width` points wide and without its caption. The content determines the height.

Drawing layOutFigure(const CurveChart& chart, double width);
Drawing layOutFigure(const HeatmapChart& chart, double width);
Drawing layOutFigure(const ImageSheet& sheet, double width);
Drawing layOutFigure(const ExplanationSheet& sheet, double width);
Drawing layOutFigure(const RankDiagram& diagram, double width);

} // namespace facefactor
