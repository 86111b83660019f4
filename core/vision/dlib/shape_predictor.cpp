// A cascade of regression trees on differences between pixels (Kazemi and Sullivan, 2014), with Davis King's trees.
#include "core/vision/dlib/shape_predictor.h"

#include "core/vision/dlib/dlib_reader.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace facefactor {
namespace {

struct SplitNode {
    std::uint16_t first;
    std::uint16_t second;
    float threshold;
};

/// Each tree is a complete binary tree: split node i has the children 2i + 1 and 2i + 2, and the leaves follow.
constexpr int treeDepth = 4;
constexpr int leavesPerTree = 1 << treeDepth;
constexpr int splitsPerTree = leavesPerTree - 1;

struct LandmarkStage {
    /// The nodes of all trees, concatenated.
    std::vector<SplitNode> splits;
    std::vector<Landmarks> leafDeltas;
    /// Each feature pixel lies at an offset from one anchor landmark.
    std::vector<int> anchors;
    std::vector<PlanePoint> offsets;
};

struct LandmarkCascade {
    /// In the unit square.
    Landmarks meanShape;
    std::vector<LandmarkStage> stages{};
};

PlanePoint readPlanePoint(DlibReader& reader) {
    return {reader.readFloat(), reader.readFloat()};
}

Landmarks readLandmarks(DlibReader& reader) {
    Landmarks landmarks;
    reader.expectInteger(-2 * std::ssize(landmarks));
    reader.expectInteger(-1);
    for (PlanePoint& point : landmarks)
        point = readPlanePoint(reader);
    return landmarks;
}

LandmarkCascade readLandmarkCascade() {
    constexpr Index countLimit = 4096;
    DlibReader reader(landmarkFile);
    reader.expectInteger(1);
    LandmarkCascade cascade{readLandmarks(reader)};
    cascade.stages.resize(reader.readIndex(countLimit));
    int maxPixelIndex = 0;
    for (LandmarkStage& stage : cascade.stages) {
        for (int tree = reader.readIndex(countLimit); tree > 0; --tree) {
            reader.expectInteger(splitsPerTree);
            for (int i = 0; i < splitsPerTree; ++i) {
                stage.splits.push_back({static_cast<std::uint16_t>(reader.readIndex(countLimit)),
                                        static_cast<std::uint16_t>(reader.readIndex(countLimit)), reader.readFloat()});
                maxPixelIndex = std::max<int>({maxPixelIndex, stage.splits.back().first, stage.splits.back().second});
            }
            reader.expectInteger(leavesPerTree);
            for (int i = 0; i < leavesPerTree; ++i)
                stage.leafDeltas.push_back(readLandmarks(reader));
        }
    }
    reader.expectInteger(std::ssize(cascade.stages));
    for (LandmarkStage& stage : cascade.stages) {
        stage.anchors.resize(reader.readIndex(countLimit));
        if (std::ssize(stage.anchors) <= maxPixelIndex)
            throwDamagedNetworkFile(landmarkFile);
        for (int& anchor : stage.anchors)
            anchor = reader.readIndex(std::ssize(cascade.meanShape));
    }
    reader.expectInteger(std::ssize(cascade.stages));
    for (LandmarkStage& stage : cascade.stages) {
        reader.expectInteger(std::ssize(stage.anchors));
        while (stage.offsets.size() < stage.anchors.size())
            stage.offsets.push_back(readPlanePoint(reader));
    }
    return cascade;
}

float sampleIntensity(const cv::Mat& image, PlanePoint point) {
    if (!(point.real() >= 0 && point.imag() >= 0 && point.real() < static_cast<float>(image.cols) &&
          point.imag() < static_cast<float>(image.rows)))
        return 0;
    const auto& pixel = image.at<cv::Vec3b>(static_cast<int>(point.imag()), static_cast<int>(point.real()));
    const int mean = (pixel[0] + pixel[1] + pixel[2]) / 3;
    return static_cast<float>(mean);
}

} // namespace

Landmarks findLandmarks(const cv::Mat& image, const FaceBox& face) {
    static const LandmarkCascade cascade = readLandmarkCascade();
    const PlanePoint boxAxis = std::polar(face.width, face.degrees * std::numbers::pi_v<float> / 180);
    const auto mapToImage = [&](PlanePoint point) {
        return PlanePoint(face.x, face.y) + boxAxis * (point - PlanePoint(0.5F, 0.5F));
    };
    Landmarks shape = cascade.meanShape;
    std::vector<float> pixels;
    std::vector<int> nodes;
    for (const LandmarkStage& stage : cascade.stages) {
        const PlanePoint similarity = estimateSimilarity(cascade.meanShape, shape);
        pixels.clear();
        for (std::size_t i = 0; i < stage.anchors.size(); ++i)
            pixels.push_back(
                sampleIntensity(image, mapToImage(shape[stage.anchors[i]] + similarity * stage.offsets[i])));
        // Branchless, level by level, so that the processor can overlap the work on many trees.
        nodes.assign(stage.leafDeltas.size() / leavesPerTree, 0);
        for (int level = 0; level < treeDepth; ++level) {
            for (std::size_t tree = 0; tree < nodes.size(); ++tree) {
                const auto [first, second, threshold] = stage.splits[tree * splitsPerTree + nodes[tree]];
                nodes[tree] = 2 * nodes[tree] + 2 - static_cast<int>(pixels[first] - pixels[second] > threshold);
            }
        }
        using Coordinates = Eigen::Array<float, 2 * std::tuple_size_v<Landmarks>, 1>;
        Coordinates sum = Coordinates::Zero();
        for (std::size_t tree = 0; tree < nodes.size(); ++tree)
            sum += Coordinates::Map(reinterpret_cast<const float*>(
                stage.leafDeltas[tree * leavesPerTree + nodes[tree] - splitsPerTree].data()));
        Coordinates::Map(reinterpret_cast<float*>(shape.data())) += sum;
    }
    std::ranges::transform(shape, shape.begin(), mapToImage);
    return shape;
}

} // namespace facefactor
