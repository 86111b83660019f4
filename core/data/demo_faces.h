#pragma once

#include "core/data/dataset.h"

namespace facefactor {

struct DemoFacesOptions {
    int personCount = 20;
    int imagesPerPerson = 10;
    ImageSize size{64, 80};
    std::uint64_t seed = 1;
};

/// Renders synthetic faces that vary in identity, lighting, expression and pose.
Dataset generateDemoFaces(const DemoFacesOptions& options = {});

} // namespace facefactor
