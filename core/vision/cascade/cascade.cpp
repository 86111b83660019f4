#include "core/vision/cascade/cascade.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

#include <opencv2/objdetect.hpp>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>

namespace facefactor {
namespace {

std::filesystem::path findCascadeFile() {
    const char* dataDirectories = std::getenv("XDG_DATA_DIRS");
    const std::string directories =
        std::string(dataDirectories != nullptr ? dataDirectories : "") + ":/usr/local/share:/usr/share";
    for (const std::filesystem::path directory : splitText(directories, ':')) {
        auto file = directory / "opencv4/haarcascades/haarcascade_frontalface_alt2.xml";
        if (std::error_code ignored; directory.is_absolute() && std::filesystem::is_regular_file(file, ignored))
            return file;
    }
    throw Error("Finding faces needs OpenCV's cascades. Install the package opencv-data.", field::preprocess);
}

/// A cascade is slow to load and not thread-safe, so idle instances are pooled.
class CascadePool {
public:
    std::vector<cv::Rect> detectWindows(const cv::Mat& gray, double scaleFactor, int minSize, int maxSize) {
        auto cascade = acquire();
        std::vector<cv::Rect> found;
        cascade->detectMultiScale(gray, found, scaleFactor, 0, 0, {minSize, minSize}, {maxSize, maxSize});
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(cascade));
        return found;
    }

private:
    std::unique_ptr<cv::CascadeClassifier> acquire() {
        if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
            auto cascade = std::move(idle_.back());
            idle_.pop_back();
            return cascade;
        }
        const std::string file = findCascadeFile().string();
        auto cascade = std::make_unique<cv::CascadeClassifier>(file);
        if (cascade->empty())
            throw Error("'" + file + "' cannot be read. Install the package opencv-data again.", field::preprocess);
        return cascade;
    }

    std::mutex mutex_;
    std::vector<std::unique_ptr<cv::CascadeClassifier>> idle_;
};

} // namespace

std::vector<CascadeDetection> runCascade(const Image& image, const CascadeScan& scan) {
    constexpr Index minParallelPixels = 50'000;
    static CascadePool pool;
    throwIfCanceled();
    const Image regionImage = cropImage(image, scan.region, scan.size);
    const float range = regionImage.maxCoeff() - regionImage.minCoeff();
    if (range < 1e-4F)
        return {};
    ByteImage rows = toBytes((regionImage.array() - regionImage.minCoeff()).matrix() / range).transpose();
    const cv::Mat gray(scan.size.height, scan.size.width, CV_8U, rows.data());

    // The two smallest window sizes cost about as much as all the others.
    const int maxSize = std::max(scan.size.width, scan.size.height);
    const int splitSize = scan.size.getPixelCount() > minParallelPixels ? scan.minFaceSize * 3 / 2 : maxSize;
    std::array<std::vector<cv::Rect>, 2> bands;
    parallelFor(splitSize < maxSize ? 2 : 1, [&](Index band) {
        bands[band] = band == 0 ? pool.detectWindows(gray, scan.scaleFactor, scan.minFaceSize, splitSize)
                                : pool.detectWindows(gray, scan.scaleFactor, splitSize + 1, maxSize);
    });
    std::vector<cv::Rect> windows = bands[0];
    windows.insert(windows.end(), bands[1].begin(), bands[1].end());
    std::vector<int> votes;
    cv::groupRectangles(windows, votes, std::max(scan.minVotes - 1, 1), 0.2);

    std::vector<CascadeDetection> detections;
    const FaceBox whole = makeFullImageBox(scan.size);
    for (std::size_t i = 0; i < windows.size(); ++i) {
        const cv::Rect2f window = windows[i];
        FaceBox box = scan.region.transform((window.x + window.width / 2) / whole.width - 0.5F,
                                            (window.y + window.height / 2) / whole.height - 0.5F);
        box.width = box.height = window.width * scan.region.width / whole.width;
        detections.push_back({box, votes[i]});
    }
    return detections;
}

} // namespace facefactor
