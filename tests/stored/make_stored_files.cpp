// Writes one small file of each stored format, for tests/io/stored_files_test.cpp.
#include "core/data/demo_faces.h"
#include "core/data/image_operations.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/io/projects/project_file.h"
#include "core/report/tables/result_export.h"

#include <QImage>

#include <format>
#include <print>
#include <ranges>

namespace {

using namespace facefactor;

/// The faces are stored too, so that the demo set is free to change.
void writeStoredFaces() {
    const Dataset faces = generateDemoFaces({4, 3, {16, 20}});
    for (int i = 0; i < std::ssize(faces.samples); ++i) {
        const std::filesystem::path person = std::format("faces/{:c}", 'a' + faces.samples[i].person);
        const ByteImage rows = faces.samples[i].image->toByteImage().transpose();
        create_directories(person);
        writeText(person / std::format("{}.pgm", i % 3 + 1),
                  "P5 16 20 255\n" + std::string(rows.data(), rows.data() + rows.size()));
    }
}

void writeStoredResults() {
    writeText("experiment.toml", R"(title = "Rank against noise"
seed = 7

[dataset]
path = "faces"

[protocol]
train-per-person = 2
repeats = 2
test-noise = "gaussian:0.3"

[[sweep]]
key = "rank"
values = [2, 4]

[common]
preprocess = ["resize:8x10"]

[[method]]
id = "nmf"
label = "Parts"
set = { iterations = 20 }
classifier = "knn"
published = [50, nan]
)");
    const ExperimentFile file = readExperiment("experiment.toml");
    ResultDirectory directory(std::filesystem::absolute("results"));
    directory.saveExperiment(file);
    const SweepResults plan = planSweep(file.experiment, loadExperimentDataset(file, Monitor::silent()));
    directory.savePlan(plan);
    exportResults("results/results.csv", runSweep(plan, Monitor::silent(), {&directory}));
}

void writeStoredModelAndProject() {
    const DatasetSource source{std::filesystem::absolute("faces")};
    const auto loaded = std::make_shared<const LoadedDataset>(readDataset(source, Monitor::silent()));
    const Edits edits{{"d/2.pgm", {.weight = 2}}};
    const PipelineConfig pipeline{.method = "gkbnnmf", .settings = {{"rank", "4"}, {"iterations", "5"}}};
    const auto run =
        std::make_shared<const Run>(evaluate(std::make_shared<Dataset>(applySampleEdits(loaded->dataset, edits)),
                                             pipeline, {{.count = 2}}, Monitor::silent(), true));
    saveModel(*run->model, "model.ffmodel");
    saveProject({{{source, loaded}}, 0, {}, edits, {{"First run", run}}}, "project.ffproject");
}

void writePng(const std::filesystem::path& path, const Image& image) {
    const ByteImage rows = toBytes(image).transpose();
    create_directories(path.parent_path());
    QImage(rows.data(), static_cast<int>(rows.rows()), static_cast<int>(rows.cols()), rows.rows(),
           QImage::Format_Grayscale8)
        .save(fromPath(path));
}

/// Faces large enough for the detectors. People a to d train, e is for enrollment, and f is never enrolled.
void writePipelineFaces() {
    constexpr int imagesPerPerson = 4;
    const Dataset faces = generateDemoFaces({6, imagesPerPerson, {96, 120}});
    for (const auto& [index, sample] : std::views::enumerate(faces.samples)) {
        const char person = static_cast<char>('a' + sample.person);
        const auto number = index % imagesPerPerson + 1;
        const Image image = sample.image->toFloatImage();
        if (number == imagesPerPerson) {
            writePng(std::format("probes/{}.png", person), image);
            writePng(std::format("probes/{}-occluded.png", person),
                     applyCorruption(image, {"occlusion", 40}, Random(index)));
        } else if (person != 'f') {
            writePng(std::format("{}/{}/{}.png", person == 'e' ? "enrolled" : "faces", person, number), image);
        }
    }
}

void writeOpenSetProject() {
    const DatasetSource source{std::filesystem::absolute("faces")};
    const auto loaded = std::make_shared<const LoadedDataset>(readDataset(source, Monitor::silent()));
    const auto dataset = std::make_shared<const Dataset>(loaded->dataset);
    Project project{{{source, loaded}}, 0};
    const Settings robust{{"rank", "4"}, {"projection", "robust"}};
    for (const PipelineConfig& pipeline : {PipelineConfig{"nmf", robust, Strings{"shrink:400", "normalize"}},
                                           PipelineConfig{"auto", {}, Strings{"network:signed"}}}) {
        const Run run = evaluate(dataset, pipeline, {{.count = 2, .repeatCount = 2, .nonMatedPersonCount = 1}},
                                 Monitor::silent(), true);
        project.runs.push_back({pipeline.method, std::make_shared<const Run>(run)});
    }
    saveProject(project, "strangers.ffproject");
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2 || !std::filesystem::create_directories(argv[1])) {
        std::println(stderr, "Usage: make_stored_files NEW_FOLDER");
        return 2;
    }
    std::filesystem::current_path(argv[1]);
    writeStoredFaces();
    writeStoredResults();
    writeStoredModelAndProject();
    std::filesystem::create_directory("pipelines");
    std::filesystem::current_path("pipelines");
    writePipelineFaces();
    writeOpenSetProject();
}
