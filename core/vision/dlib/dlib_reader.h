#pragma once

#include "core/base/matrix.h"
#include "core/vision/dlib/dlib_files.h"

namespace facefactor {

/// Reads the numbers that dlib serialized into one of the network's files, and throws an Error at any unexpected value.
/// libdlib would add about 45 ms to each command's start, and its shape predictor takes five times as long for a face.
class DlibReader {
public:
    explicit DlibReader(const NetworkFile& file);

    std::int64_t readInteger();
    /// Reads an integer that must be in [0, `limit`).
    int readIndex(Index limit);
    void expectInteger(std::int64_t value);
    float readFloat();
    /// Reads a tensor of `rows` * `columns` values, in column-major order.
    Matrix readTensor(Index rows, Index columns);
    void skipPast(std::string_view name);

private:
    std::string_view readBytes(std::size_t count);

    NetworkFile file_;
    std::string bytes_;
    std::size_t position_ = 0;
};

} // namespace facefactor
