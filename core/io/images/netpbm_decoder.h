#pragma once

#include <opencv2/core/mat.hpp>

#include <string_view>

namespace facefactor {

/// Decodes a binary 16-bit PGM to floats, since Qt would reduce it to 8 bits; empty for any other PBM, PGM or PPM.
/// Throws an Error if a binary file is longer than its header declares, the only detectable corruption.
cv::Mat decode16BitPgm(std::string_view bytes);

} // namespace facefactor
