#pragma once

#include "core/experiment/verification/pair_run.h"
#include "core/io/files/atomic_file.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

/// Matches the files that exportPairScores() writes.
extern const FileType pairScoreFiles;

/// A CSV file with a row for each scored pair: first, second, mated (1 or 0), score and fold (from 1). It can be read
/// as a pair list.
void exportPairScores(const std::filesystem::path& path, const PairRun& run);

/// A fraction as a percentage without its sign, with enough decimals for a small rate.
std::string formatRatePercent(double rate);

/// Such as "TAR at FAR 0.1%".
std::string formatReportedRateTitle(double falseAcceptRate);

/// A heading row, then a row of a name and a value for the pair counts and for each metric.
TextTable makePairSummaryTable(const PairSummary& summary);

/// A row for each group, with each metric and its interval in percent. An asterisk marks a significant difference.
TextTable makeGroupTable(const GroupErrors& errors);

/// Sentences on which groups differ significantly, or that none does.
std::string describeGroupDifferences(const GroupErrors& errors);

} // namespace facefactor
