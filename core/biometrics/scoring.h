#pragma once

#include "core/biometrics/model.h"

#include <functional>

namespace facefactor {

/// Returns the extracted face from which a column of the inputs was preprocessed. It is called from several threads.
using FaceProvider = std::function<Image(Index column)>;

/// Classifier scores, people x probes, higher for more similar, for preprocessed probes in columns. A robust model
/// tests each probe for occlusion and noise, and appends what it finds to `occlusions` unless that is null. Only a
/// model with descriptors calls `getFace`. Throws an Error if the model has no labels, or a score is not finite.
Matrix scoreInputs(const Model& model, const Matrix& inputs, const FaceProvider& getFace = {},
                   DistanceCache* distances = nullptr, std::vector<OcclusionMask>* occlusions = nullptr);

/// The same for `count` extracted faces, without the occlusion test, so that variants of one face are comparable.
Matrix scoreWithoutOcclusionHandling(const Model& model, Index count, const FaceProvider& getFace);

/// Compares the face of probe `index` with `person`. `occlusions` are as `scoreInputs` returned them, and empty unless
/// the model is robust. Evaluation and identification both decide from this.
Comparison compareProbe(const Model& model, const AlignedFace& face, int person,
                        const std::vector<OcclusionMask>& occlusions, Index index);

/// Whether the robust `model`, which detected `occlusion` in a probe, scores it by its visible pixels at all.
bool isOccludedOrNoisy(const Model& model, const OcclusionMask& occlusion);

void requireFiniteScores(const Matrix& scores);

/// Throws an Error if the model was trained without labels.
void requireLabels(const Model& model);

} // namespace facefactor
