#pragma once

#include "core/biometrics/model.h"
#include "core/io/downloads/download.h"

namespace facefactor {

struct RebuildModel {
    std::shared_ptr<const Model> model;
    bool usesRealFaces;
};

/// Trains sparse NMF for "Rebuild my face": on the archive of `realFaces` if it is installed, and otherwise on the
/// demo faces. It makes no network request.
RebuildModel trainRebuildModel(const Download& realFaces, Monitor& monitor);

} // namespace facefactor
