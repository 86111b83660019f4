#pragma once

namespace facefactor {

/// The release, such as "1.2.0".
const char* getVersion();

/// A hash of the source code that computes results. It changes with any solver or default, also within a release.
const char* getCodeFingerprint();

} // namespace facefactor
