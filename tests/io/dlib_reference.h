#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

/// Reference results from dlib, wrapped in plain types because its headers are slow to compile.
namespace facefactor::test {

/// A square, row-major, 8-bit BGR image.
struct DlibImage {
    const std::uint8_t* bytes;
    int side;
};

std::vector<float> computeDlibEmbedding(const std::string& networkFile, DlibImage chip);

struct DlibAlignment {
    /// In whole pixels.
    std::array<std::complex<float>, 5> landmarks;
    std::complex<float> chipCenter;
    float chipSide;
    float chipRadians;
};

/// For the square between two corners on the image's diagonal.
DlibAlignment computeDlibAlignment(const std::string& landmarkFile, DlibImage image, int first, int last);

} // namespace facefactor::test
