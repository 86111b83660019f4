#pragma once

#include "core/experiment/verification/pair_summary.h"

#include <QJsonObject>

namespace facefactor::cli {

/// The counts and metrics, and `by_group` if there are groups.
QJsonObject pairSummaryToJson(const PairSummary& summary);

QJsonObject groupErrorsToJson(const GroupErrors& errors);

/// A table, and a sentence on the significant differences.
std::string formatGroupErrors(const GroupErrors& errors);

} // namespace facefactor::cli
