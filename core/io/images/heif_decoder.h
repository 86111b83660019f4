#pragma once

#include "core/base/matrix.h"

#include <QImage>

#include <functional>
#include <string_view>

namespace facefactor {

/// Decodes the primary image of a HEIC or AVIF file and applies its orientation. Calls `checkSize` before decoding.
/// Throws an Error for a corrupt file.
QImage decodeHeif(std::string_view bytes, const std::function<void(ImageSize)>& checkSize);

} // namespace facefactor
