#pragma once

#include "core/data/dataset.h"
#include "core/estimators/metrics/classification.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

/// A row for each class, and one for the macro average. The labels of `metrics` index the people of `dataset`.
TextTable makeClassMetricsTable(const Dataset& dataset, const ClassificationMetrics& metrics);

/// For example "chance level 50.0%; macro precision 91.2%, recall 90.0%, F1 90.5%".
std::string describeClassificationMetrics(const ClassificationMetrics& metrics);

} // namespace facefactor
