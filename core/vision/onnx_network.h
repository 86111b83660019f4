#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace facefactor {

/// An ONNX file, run by cv::dnn. It is thread-safe, and loads the file on first use.
class OnnxNetwork {
public:
    /// No `outputNames` selects the last output.
    explicit OnnxNetwork(std::filesystem::path file, std::vector<std::string> outputNames = {});
    ~OnnxNetwork();

    /// The outputs for one NCHW `blob`. If the file cannot be loaded or run, throws an Error whose
    /// message continues a sentence that names the file.
    [[nodiscard]] std::vector<cv::Mat> run(const cv::Mat& blob) const;

private:
    class Pool;

    std::filesystem::path file_;
    std::vector<std::string> outputNames_;
    std::unique_ptr<Pool> pool_;
};

} // namespace facefactor
