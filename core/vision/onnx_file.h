#pragma once

#include "core/base/matrix.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace facefactor {

/// The parts of an ONNX file that cv::dnn does not expose. Each function throws an Error, whose message continues a
/// sentence that names the file, if the contents are not as expected.
class OnnxFile {
public:
    explicit OnnxFile(const std::filesystem::path& path);
    OnnxFile(const OnnxFile&) = delete;
    OnnxFile& operator=(const OnnxFile&) = delete;

    [[nodiscard]] std::string_view getBytes() const { return bytes_; }

    /// The shape that the file declares for its input, with -1 for a free length; empty if it declares none.
    [[nodiscard]] const std::vector<std::int64_t>& getInputShape() const { return inputShape_; }

    /// The float tensor `name`, whose fastest-varying dimensions become the rows.
    [[nodiscard]] Matrix readWeights(const std::string& name, Index rowCount, Index columnCount = 1) const;

private:
    std::string bytes_;
    std::vector<std::int64_t> inputShape_;
    /// The values of each initializer, within `bytes_`.
    std::map<std::string_view, std::string_view> weights_;
};

} // namespace facefactor
