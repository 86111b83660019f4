#pragma once

#include "core/biometrics/model.h"
#include "core/report/charts/chart.h"

namespace facefactor {

/// A model's codes H with their rows and columns reordered for display.
struct OrderedCodes {
    /// The basis of each row. With labels and non-negative codes, they are ordered by the person whose mean code is
    /// highest, so that bases which belong to one person form a diagonal.
    Indices bases{};
    /// The gallery image of each column, ordered by person: all training images, or 1000 evenly spaced ones.
    Indices images{};
    /// Bases x images; empty if the method has no codes.
    Matrix values{};
};

OrderedCodes orderCodesByPerson(const Model& model);

/// The `codes` of `model` as a heat map, with each person's name at the center of their columns.
HeatmapChart makeCodeChart(const Model& model, OrderedCodes codes);

} // namespace facefactor
