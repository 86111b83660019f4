#include "core/vision/dlib/dlib_reader.h"

#include <cmath>
#include <cstring>
#include <fstream>

namespace facefactor {

DlibReader::DlibReader(const NetworkFile& file) : file_(file), bytes_(file.byteCount, '\0') {
    requireNetworkFiles({&file, 1});
    if (!std::ifstream(getNetworkDirectory() / file.name, std::ios::binary).read(bytes_.data(), file.byteCount))
        throwDamagedNetworkFile(file);
}

std::string_view DlibReader::readBytes(std::size_t count) {
    if (count > bytes_.size() - position_)
        throwDamagedNetworkFile(file_);
    position_ += count;
    return {bytes_.data() + position_ - count, count};
}

std::int64_t DlibReader::readInteger() {
    // A header byte with the sign and the byte count, then the magnitude in little-endian order.
    const auto header = static_cast<unsigned char>(readBytes(1).front());
    std::int64_t magnitude = 0;
    for (int shift = 0; const char byte : readBytes(header & 7U)) {
        magnitude |= std::int64_t{static_cast<unsigned char>(byte)} << shift;
        shift += 8;
    }
    return (header & 0x80U) != 0 ? -magnitude : magnitude;
}

int DlibReader::readIndex(Index limit) {
    const std::int64_t value = readInteger();
    if (value < 0 || value >= limit)
        throwDamagedNetworkFile(file_);
    return static_cast<int>(value);
}

void DlibReader::expectInteger(std::int64_t value) {
    if (readInteger() != value)
        throwDamagedNetworkFile(file_);
}

float DlibReader::readFloat() {
    const auto mantissa = static_cast<float>(readInteger());
    const float value = std::ldexp(mantissa, static_cast<int>(readInteger()));
    if (!std::isfinite(value))
        throwDamagedNetworkFile(file_);
    return value;
}

Matrix DlibReader::readTensor(Index rows, Index columns) {
    constexpr int version = 2;
    expectInteger(version);
    Index count = 1;
    for (int dimension = 0; dimension < 4; ++dimension)
        count *= readIndex(rows * columns / std::max<Index>(count, 1) + 1);
    Matrix values(rows, columns);
    const std::string_view stored = readBytes(values.size() * sizeof(float));
    std::memcpy(values.data(), stored.data(), stored.size());
    if (count != values.size() || !values.allFinite())
        throwDamagedNetworkFile(file_);
    return values;
}

void DlibReader::skipPast(std::string_view name) {
    readBytes(bytes_.find(name, position_) - position_);
    readBytes(name.size());
}

} // namespace facefactor
