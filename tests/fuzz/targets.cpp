#include "tests/fuzz/targets.h"

#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/experiment/sweep/sweep_results.h"
#include "core/io/experiments/experiment_file.h"
#include "core/io/experiments/recipes.h"
#include "core/io/files/atomic_file.h"
#include "core/io/models/model_file.h"
#include "core/io/projects/project_file.h"

namespace facefactor::fuzz {
namespace {

/// Together, the models cover every field of a transformer and every classifier.
Strings writeModels() {
    const std::vector<PipelineConfig> pipelines{
        {"nmf", {{"rank", "3"}, {"iterations", "3"}, {"projection", "nnls"}}, Strings{"dwt:db2:1"}, {"mirror"}, "knn"},
        {"pca", {{"rank", "3"}}, Strings{"resize:8x10", "normalize"}, {}, "svm"},
        {"kpca", {{"rank", "3"}}, Strings{"shrink:100"}, {}, "ridge"},
        {"cnn", {{"iterations", "1"}}}};
    PreprocessingCache faces(std::make_shared<Dataset>(readDataset({"faces"}, Monitor::silent()).dataset));
    Strings files{"model.ffmodel"};
    for (const auto& pipeline : pipelines) {
        files.push_back(pipeline.method + modelExtension);
        saveModel(planAndTrainModel(faces, listIncludedSamples(*faces.getDataset()), pipeline, Monitor::silent()),
                  files.back());
    }
    return files;
}

void identifyAndEnroll(const Model& model) {
    const FaceIdentifier identifier(model);
    const Image image = Random(1).drawUniformMatrix(20, 16);
    for (const FaceBox& box : identifier.locateFaces({image})) {
        const AlignedFace face = identifier.extractFace({image}, box);
        std::ignore = identifier.identify(std::vector{face});
        removePerson(enrollPerson(model, "new", {{"new.png", face}}), model.gallery.getPeople().front());
    }
}

void exerciseModel(const std::filesystem::path& path) {
    const Model model = loadModel(path);
    identifyAndEnroll(model);
    exportFactors(model, "factors.mat");
}

void exerciseProject(const std::filesystem::path& path) {
    const Project project = loadProject(path, Monitor::silent()).project;
    for (const auto& [title, run] : project.runs) {
        describe(run->pipeline);
        describe(run->protocol);
        identifyAndEnroll(*run->model);
        if (run->dataset) {
            computeConfusionMatrix(*run->dataset, run->splits);
            summarizeCell(run->splits);
        }
    }
    saveProject(project, "again.ffproject");
}

Strings writeExperiments() {
    Strings files{"experiment.toml"};
    for (const Recipe& recipe : getRecipes()) {
        ExperimentFile file = recipe.file;
        // Skip large sweeps, so that the time goes into the parser.
        if (countGridPoints(file.experiment) > 10)
            continue;
        file.experiment.protocol.split.count = 2;
        file.dataset = DatasetSource{std::filesystem::absolute("faces"), {.workingSize = ImageSize{16, 20}}};
        files.push_back(recipe.id + ".toml");
        writeExperiment(files.back(), file);
    }
    return files;
}

/// Omits training, whose duration is unbounded even for a valid file.
void exerciseExperiment(const std::filesystem::path& path) {
    const ExperimentFile file = readExperiment(path);
    parseExperiment(toToml(file, {}), {});
    const SweepResults sweep = planSweep(file.experiment, loadExperimentDataset(file, Monitor::silent()));
    for (const Cell& cell : sweep.cells) {
        try {
            planRun(*sweep.dataset, cell.pipeline, cell.protocol);
        } catch (const Error&) {
            continue; // A failed cell stops nothing.
        }
    }
}

Strings writeLists() {
    writeText("header.csv",
              "path,person,note\nfaces/a/1.pgm,a,\"one, two\"\nfaces/a/2.pgm,a,\nfaces/b/1.pgm,\"b\",3\n");
    writeText("spreadsheet.csv", "\xef\xbb\xbfMy faces\r\nid;file\r\n1.0;faces\\a\\1.pgm\r\n#N/A;faces/b/2.pgm\r\n");
    writeText("plain.txt", "# faces\nfaces/a/1.pgm 0\nfaces/c/1.pgm 1\nfaces/c/9.pgm 1\n");
    return {"header.csv", "spreadsheet.csv", "plain.txt"};
}

void exerciseList(const std::filesystem::path& path) {
    computeFingerprint(readDataset({path}, Monitor::silent()).dataset);
}

} // namespace

std::optional<FuzzTarget> findFuzzTarget(std::string_view name) {
    if (name == "model")
        return FuzzTarget{modelExtension, true, writeModels, exerciseModel};
    if (name == "project")
        return FuzzTarget{projectExtension, true, [] { return Strings{"project.ffproject"}; }, exerciseProject};
    if (name == "experiment")
        return FuzzTarget{".toml", false, writeExperiments, exerciseExperiment};
    if (name == "list")
        return FuzzTarget{".csv", false, writeLists, exerciseList};
    return std::nullopt;
}

} // namespace facefactor::fuzz
