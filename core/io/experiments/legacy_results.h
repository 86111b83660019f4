#pragma once

#include "core/experiment/sweep/sweep_results.h"

namespace facefactor {

inline constexpr const char* legacyVersion = "0.1.0";

/// In release 0.1.0, four methods had their own default classifier. If `config` names no classifier, but `keys` has a
/// setting that the former default has and the current one lacks, this selects the former default.
PipelineConfig applyImpliedClassifier(PipelineConfig config, const Strings& keys);

/// The cells of `sweep` with the defaults and cache keys of release 0.1.0, whose result directories store no plan.
std::vector<Cell> makeLegacyCells(const SweepResults& sweep);

/// The same for a 0.1.0 build with other defaults, which are inferred from `storedSettings`: the "settings" string of
/// each stored cell, by cache key. Empty unless every cell is matched.
std::vector<Cell> matchLegacyCells(const std::map<std::string, std::string>& storedSettings, const SweepResults& sweep);

} // namespace facefactor
