#pragma once

#include "core/base/text.h"

#include <filesystem>
#include <optional>

namespace facefactor::fuzz {

/// Both functions run in a copy of one release's directory of tests/stored.
struct FuzzTarget {
    const char* extension;
    bool isZip;
    /// Returns the names of the valid seed files.
    Strings (*writeSeedFiles)();
    /// Reads the file and uses what it holds. It may only return or throw an Error.
    void (*exercise)(const std::filesystem::path&);
};

std::optional<FuzzTarget> findFuzzTarget(std::string_view name);

} // namespace facefactor::fuzz
