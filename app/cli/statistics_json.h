#pragma once

#include "core/experiment/sweep/significance.h"

#include <QJsonArray>
#include <QJsonObject>

namespace facefactor::cli {

/// The target, group attribute, chance level, macro averages and each class's metrics. The labels of `metrics` index
/// the people of `dataset`.
QJsonObject classificationToJson(const Dataset& dataset, const ClassificationMetrics& metrics, bool listsClasses);

/// Null if there is no comparison.
QJsonValue comparisonToJson(const SweepResults& sweep, const std::optional<CellComparison>& comparison);

/// An object for each of listDatasetComparisons().
QJsonArray datasetComparisonsToJson(const SweepResults& sweep);

/// The name and fingerprint of each dataset.
QJsonArray datasetsToJson(const SweepResults& sweep);

} // namespace facefactor::cli
