#pragma once

#include "core/estimators/decomposition/method.h"
#include "core/estimators/selection/basis_matching.h"

#include <span>

namespace facefactor {

inline constexpr int defaultRestartCount = 10;
inline constexpr int maxRestartCount = 200;

/// The factors of one fit, which is all that a restart keeps.
struct Restart {
    BasisImages bases{};
    /// Rank x samples; may be empty.
    Matrix codes{};
    /// The final objective; 0 for a closed-form method.
    double objective = 0;
    /// The basis images are only pre-images, so the codes identify a basis instead.
    bool isInKernelSpace = false;
};

Restart makeRestart(const FitResult& fit);

/// Fits from random initialization number `index`, which the context's seed determines. An `init` of "auto" or "nndsvd"
/// becomes "random", since those barely depend on the seed. The context's monitor is not called.
Restart fitRestart(const Method& method, const FitContext& context, int index);

/// For each sample, the basis that contributes most to it; empty without codes.
std::vector<int> findDominantBases(const Restart& restart);

/// How well restarts reproduce each basis of a reference fit to the same samples.
struct BasisStability {
    /// For each reference basis, its mean correlation with its matches: 1 if every restart finds it.
    Vector scores{};
    /// For each restart, its bases matched to the reference's.
    std::vector<BasisMatching> matchings{};
};

/// `restarts` must not be empty.
BasisStability scoreStability(const Restart& reference, std::span<const Restart> restarts);

/// `count` calls of `fitRestart`, at most `maxConcurrency` at a time, with progress to the context's monitor.
std::vector<Restart> fitRestarts(const Method& method, const FitContext& context, int count, int maxConcurrency);

/// The method's own parameters, with `changes` applied. Throws an Error for an unknown key or an invalid value.
Parameters replaceParameters(const Method& method, const Parameters& parameters, Settings changes);

} // namespace facefactor
