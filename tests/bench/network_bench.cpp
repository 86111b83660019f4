// Prints the milliseconds that the embedding model named by the argument takes for one aligned face, on one thread.
#include "core/base/stopwatch.h"
#include "core/vision/embedding_model.h"

#include <opencv2/core.hpp>

#include <print>

int main(int argc, char** argv) {
    using namespace facefactor;
    constexpr int roundCount = 100;
    const EmbeddingModel& model = findEmbeddingModel(argc > 1 ? argv[1] : defaultNetwork);
    const ImageSize size = model.getSpec().inputSize;
    cv::Mat crop(size.height, size.width, CV_8UC3);
    cv::randu(crop, 0, 256);
    Vector embedding = model.embed(crop);
    const Stopwatch stopwatch;
    for (int round = 0; round < roundCount; ++round)
        embedding = model.embed(crop);
    std::println("{:.2f}", 1000 * stopwatch.getElapsedSeconds() / roundCount);
}
