#include <core/experiment/run.h>
#include <core/io/dataset_reader.h>

#include <print>

int main(int argc, char** argv) {
    using namespace facefactor;
    const auto faces = std::make_shared<Dataset>(readDataset({argc > 1 ? argv[1] : ""}, Monitor::silent()).dataset);
    const Run run = evaluate(faces, {.method = "nmf", .settings = {{"rank", "20"}}}, {}, Monitor::silent());
    std::println("{:.3f}", run.summary.accuracy.mean);
}
