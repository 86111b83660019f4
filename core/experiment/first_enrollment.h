#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// A calibrated model of one person, from the face in the aligned crop `box` of `photo`. `enrollPerson` adds others.
/// Throws an Error if `person` is blank, the network is not installed, or it detects no face in `box`.
Model trainOnFirstFace(const EmbeddingModel& network, std::string_view person, const std::string& photoName,
                       const Photo& photo, const FaceBox& box);

} // namespace facefactor
