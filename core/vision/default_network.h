#pragma once

namespace facefactor {

/// The name of the embedding model that is used unless another is chosen.
inline constexpr const char* defaultNetwork = "sface";

} // namespace facefactor
