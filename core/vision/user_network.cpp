#include "core/vision/user_network.h"

#include "core/base/text.h"
#include "core/base/try_invoke.h"
#include "core/vision/onnx_file.h"
#include "core/vision/onnx_network.h"
#include "core/vision/sha256.h"
#include "core/vision/yunet_detector.h"

#include <opencv2/dnn.hpp>

#include <format>
#include <map>
#include <mutex>

namespace facefactor {

namespace {

constexpr std::string_view onnxExtension = ".onnx";

struct UserNetworkOptions {
    std::filesystem::path file;
    bool isBgr = false;
    /// The input values for black and white.
    double black = -1;
    double white = 1;
    std::string hashPrefix{};

    /// The options that describe the input, in their canonical spelling.
    [[nodiscard]] std::string formatInput() const {
        return (isBgr ? "+bgr" : "") + (black == -1 && white == 1 ? "" : std::format("+{}..{}", black, white));
    }
    [[nodiscard]] std::string formatName() const { return file.string() + formatInput(); }
};

[[noreturn]] void throwUserNetworkError(const std::filesystem::path& file, std::string_view problem) {
    throw Error(std::format("The network '{}' {}", file.string(), problem), field::preprocess);
}

UserNetworkOptions parseUserNetworkName(std::string_view name) {
    const std::size_t pathLength = toLowerAscii(name).rfind(onnxExtension) + onnxExtension.size();
    UserNetworkOptions options{std::filesystem::absolute(name.substr(0, pathLength)).lexically_normal()};
    for (const std::string& option : splitText(toLowerAscii(name.substr(pathLength)), '+')) {
        const std::size_t dots = option.find("..");
        const auto black = parseNumber(option.substr(0, dots));
        const auto white = dots == std::string::npos ? std::nullopt : parseNumber(option.substr(dots + 2));
        if (option == "bgr" || option == "rgb")
            options.isBgr = option == "bgr";
        else if (option.starts_with("sha256="))
            options.hashPrefix = option.substr(option.find('=') + 1);
        else if (black && white && *black < *white)
            std::tie(options.black, options.white) = std::pair(*black, *white);
        else if (!option.empty())
            throwUserNetworkError(
                options.file,
                std::format("has the option '{}', but takes rgb, bgr or an input range such as 0..255.", option));
    }
    return options;
}

std::filesystem::path locateUserNetwork(const std::filesystem::path& file) {
    for (const std::filesystem::path& candidate : {file, getNetworkDirectory() / file.filename()}) {
        if (std::error_code ignored; is_regular_file(candidate, ignored))
            return candidate;
    }
    throwUserNetworkError(
        file, std::format("was not found, at that path or in '{}'. If it has moved, give it with --network.",
                          getNetworkDirectory().string()));
}

/// Checks the declared input shape, which cv::dnn ignores, and returns the file's SHA-256.
std::string inspectUserNetwork(const std::filesystem::path& file) {
    const auto onnx = tryInvoke([&] { return std::make_unique<const OnnxFile>(file); });
    if (!onnx)
        throwUserNetworkError(file, onnx.error().what());
    const std::vector<std::int64_t> expected{1, 3, arcFaceCropSize.height, arcFaceCropSize.width};
    const std::vector<std::int64_t>& shape = (*onnx)->getInputShape();
    if (!shape.empty() && !std::ranges::equal(shape, expected, [](auto a, auto b) { return a <= 0 || a == b; }))
        throwUserNetworkError(file, std::format("has an input of shape {}, but must take {}.", shape, expected));
    return computeSha256((*onnx)->getBytes());
}

Vector runUserNetwork(const OnnxNetwork& network, const UserNetworkOptions& options, const cv::Mat& crop) {
    const double scale = (options.white - options.black) / 255;
    const auto outputs = tryInvoke([&] {
        return network.run(
            cv::dnn::blobFromImage(crop, scale, {}, cv::Scalar::all(-options.black / scale), !options.isBgr));
    });
    if (!outputs)
        throwUserNetworkError(options.file, outputs.error().what());
    const cv::Mat& output = outputs->front();
    const std::span shape(output.size.p, output.dims);
    if (output.type() != CV_32F || output.total() < 2 || std::cmp_not_equal(std::ranges::max(shape), output.total()))
        throwUserNetworkError(options.file,
                              std::format("has an output of shape {}, but must return one vector.", shape));
    Vector embedding = Eigen::Map<const Vector>(output.ptr<float>(), static_cast<Index>(output.total()));
    if (!embedding.allFinite())
        throwUserNetworkError(options.file, "returned a value that is not finite. Check its input range.");
    return embedding;
}

class UserNetwork final : public EmbeddingModel {
public:
    UserNetwork(UserNetworkOptions options, EmbeddingModelSpec spec, std::unique_ptr<const OnnxNetwork> network)
        : EmbeddingModel(
              std::format("Face network ({})", std::filesystem::path(options.formatName()).filename().string()),
              std::move(spec),
              {.files = {yunetFile},
               .credit = "The detector, YuNet-n, is by Shiqi Yu and others, under the 3-clause BSD licence."},
              getYunetDetector()),
          options_(std::move(options)), network_(std::move(network)) {}

    [[nodiscard]] Vector embed(const cv::Mat& crop) const override { return runUserNetwork(*network_, options_, crop); }

private:
    UserNetworkOptions options_;
    std::unique_ptr<const OnnxNetwork> network_;
};

std::unique_ptr<const EmbeddingModel> makeUserNetwork(const UserNetworkOptions& options,
                                                      const std::filesystem::path& file) {
    auto network = std::make_unique<const OnnxNetwork>(file);
    const cv::Mat grayCrop(arcFaceCropSize.height, arcFaceCropSize.width, CV_8UC3, cv::Scalar::all(100));
    const std::string sha256 = inspectUserNetwork(file);
    // With the hash in the id, cached results and stored models notice a replaced file.
    EmbeddingModelSpec spec{.id = std::format("{}+sha256={}", options.formatName(), sha256.substr(0, 12)),
                            .sha256 = sha256,
                            .inputSize = arcFaceCropSize,
                            .dimension = static_cast<int>(runUserNetwork(*network, options, grayCrop).size()),
                            .alignment = arcFaceTemplate,
                            .scorePrior = {.duplicateCosine = 0.9999F}};
    return std::make_unique<const UserNetwork>(options, std::move(spec), std::move(network));
}

} // namespace

bool isUserNetworkName(std::string_view name) {
    return toLowerAscii(name).contains(onnxExtension);
}

const EmbeddingModel& loadUserNetwork(std::string_view name) {
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::filesystem::file_time_type>, std::unique_ptr<const EmbeddingModel>>
        models;
    const UserNetworkOptions options = parseUserNetworkName(name);
    const std::scoped_lock lock(mutex);
    // A stored model names its file by hash, so a loaded copy from any path serves.
    const std::string idSuffix = options.formatInput() + "+sha256=" + options.hashPrefix;
    for (const auto& [key, loaded] : models) {
        if (loaded && loaded->getSpec().id.ends_with(std::string(onnxExtension) + idSuffix))
            return *loaded;
    }
    const std::filesystem::path file = locateUserNetwork(options.file);
    auto& model = models[{options.formatName(), last_write_time(file)}];
    if (!model)
        model = makeUserNetwork(options, file);
    if (!model->getSpec().sha256.starts_with(options.hashPrefix))
        throwUserNetworkError(file, std::format("has changed: its SHA-256 is {}, but must start with {}.",
                                                model->getSpec().sha256, options.hashPrefix));
    return *model;
}

} // namespace facefactor
