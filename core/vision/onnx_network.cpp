#include "core/vision/onnx_network.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/opencv_view.h"
#include "core/vision/instance_pool.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/dnn.hpp>

#include <format>

namespace facefactor {

class OnnxNetwork::Pool : public InstancePool<cv::dnn::Net> {};

OnnxNetwork::OnnxNetwork(std::filesystem::path file, std::vector<std::string> outputNames)
    : file_(std::move(file)), outputNames_(std::move(outputNames)), pool_(std::make_unique<Pool>()) {}

OnnxNetwork::~OnnxNetwork() = default;

std::vector<cv::Mat> OnnxNetwork::run(const cv::Mat& blob) const {
    throwIfCanceled();
    disableOpenCvThreads();
    bool isLoaded = false;
    try {
        const cv::Size inputSize(blob.size[3], blob.size[2]);
        std::optional<cv::dnn::Net> net = pool_->acquire(inputSize);
        if (!net) {
            // The importer prints what its exception says again.
            cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
            net = cv::dnn::readNetFromONNX(file_.string());
        }
        isLoaded = true;
        net->setInput(blob);
        std::vector<cv::Mat> outputs;
        if (outputNames_.empty())
            outputs.push_back(net->forward());
        else
            net->forward(outputs, outputNames_);
        // The outputs point into the instance, which another thread may take next.
        for (cv::Mat& output : outputs)
            output = output.clone();
        pool_->release(*net, inputSize);
        return outputs;
    } catch (const cv::Exception& error) {
        if (error.code == cv::Error::StsNoMem)
            throw std::bad_alloc();
        const std::string reason = joinText(splitText(error.err, '\n'), " ");
        throw Error(isLoaded ? std::format("does not take an input of shape {}. OpenCV reports: {}",
                                           std::span(blob.size.p, blob.dims), reason)
                             : "cannot be loaded. OpenCV reports: " + reason);
    }
}

} // namespace facefactor
