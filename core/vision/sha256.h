#pragma once

#include <string>
#include <string_view>

namespace facefactor {

/// In lower-case hexadecimal digits.
std::string computeSha256(std::string_view bytes);

} // namespace facefactor
