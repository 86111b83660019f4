#include "core/vision/dlib/yunet.h"

#include "core/base/cancellation.h"
#include "core/vision/color_image.h"
#include "core/vision/dlib/dlib_files.h"
#include "core/vision/instance_pool.h"

#include <opencv2/objdetect/face.hpp>

#include <algorithm>

namespace facefactor {
namespace {

/// A row for each face.
cv::Mat runFaceDetectorYn(const cv::Mat& image) {
    constexpr float minScore = 0.3F;
    static InstancePool<cv::Ptr<cv::FaceDetectorYN>> pool;
    cv::Mat faces;
    try {
        auto detector = pool.acquire(image.size()).value_or(nullptr);
        if (!detector) {
            requireNetworkFiles({&detectorFile, 1});
            detector = cv::FaceDetectorYN::create((getNetworkDirectory() / detectorFile.name).string(), "",
                                                  image.size(), minScore);
        }
        detector->detect(image, faces);
        pool.release(detector, image.size());
    } catch (const cv::Exception& error) {
        if (error.code == cv::Error::StsNoMem)
            throw std::bad_alloc();
        throwDamagedNetworkFile(detectorFile);
    }
    return faces;
}

} // namespace

std::vector<FaceDetection> runYunet(const cv::Mat& image, const FaceBox& region, ImageSize size) {
    throwIfCanceled();
    const cv::Mat rows = runFaceDetectorYn(cropColorImage(image, region, size));
    const FaceBox scanBox = makeFullImageBox(size);
    std::vector<FaceDetection> faces;
    for (int i = 0; i < rows.rows; ++i) {
        const auto* row = rows.ptr<float>(i);
        // YuNet's box includes the forehead, which a `FaceDetection` excludes.
        FaceBox box = region.transform((row[0] + 0.5F * row[2]) / scanBox.width - 0.5F,
                                       (row[1] + 0.55F * row[3]) / scanBox.height - 0.5F);
        box.width = box.height = 0.46F * (row[2] + row[3]) * region.width / scanBox.width;
        if (box.width > 1 && box.width < 2 * std::max(region.width, region.height))
            faces.push_back({box, row[rows.cols - 1]});
    }
    return faces;
}

} // namespace facefactor
