#pragma once

#include <cstdint>

/// Input that exceeds a limit is rejected before it is read. docs/datasets.md lists the limits.
namespace facefactor::limit {

inline constexpr std::int64_t megabyte = 1'000'000;

inline constexpr std::int64_t imagePixels = 250'000'000;
inline constexpr std::int64_t imageBytes = 500 * megabyte;
/// Room for `imagePixels` at 64 bits each.
inline constexpr std::int64_t decodedImageBytes = 8 * imagePixels;
inline constexpr std::int64_t datasetFiles = 500'000;
inline constexpr std::int64_t listBytes = 100 * megabyte;
/// The total uncompressed size.
inline constexpr std::int64_t archiveBytes = 50'000 * megabyte;
/// The size of the in-memory cache of an archive's images for the face network. The rest is extracted on demand.
inline constexpr std::int64_t cachedArchiveBytes = 2000 * megabyte;
inline constexpr std::int64_t matrixValues = 250'000'000;

} // namespace facefactor::limit
