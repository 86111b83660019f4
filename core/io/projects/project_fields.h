#pragma once

#include "core/io/experiments/result_fields.h"
#include "core/io/projects/project_file.h"

/// The entries of a project file.
namespace facefactor::stored {

struct FileLocation {
    /// Relative to the project's directory; empty for the demo set.
    std::string relativePath{};
    std::string absolutePath{};
};

struct Source {
    FileLocation location{};
    /// Its paths and its guess version are stored in the members below.
    ReadOptions options{};
    std::optional<FileLocation> labelFile{};
    std::optional<FileLocation> attributeFile{};
    std::optional<FileLocation> imageDirectory{};
    /// None before 0.3.0.
    std::optional<int> guessVersion{};
    std::optional<FileLocation> maskFile{};
};

/// The sources and edits from which a run's dataset is rebuilt.
struct RunData {
    int dataset = 0;
    std::optional<int> testSet{};
    Edits edits{};
    std::string fingerprint{};
};

struct StoredRun {
    std::string title{};
    PipelineConfig pipeline{};
    Protocol protocol{};
    std::optional<RunData> data{};
    Model model{};
    std::vector<SplitResult> splits{};
    double seconds = 0;
    /// The model's `FitResult::previews`, which a model file omits.
    std::optional<std::vector<MatrixPreview>> matrices{};
};

struct ProjectContents {
    std::vector<Source> datasets{};
    std::optional<int> openDataset{};
    std::optional<int> testSet{};
    Edits edits{};
    std::vector<StoredRun> runs{};
};

void fields(Is<ReadOptions> auto& options, auto&& visit) {
    visit("name_pattern", options.namePattern);
    visit("working_size", options.workingSize);
    visit("image_size", options.imageSize);
    visit("data_variable", options.dataVariable);
    visit("label_variable", options.labelVariable);
    visit("orientation", options.orientation);
    visit("name_encoding", options.nameEncoding);
    visit("features", options.hasFeatureVectors);
    visit("sample_axis", options.sampleAxis);
    visit("divisor", options.divisor);
    visit("keep_unlabeled", options.keepsUnlabeled);
    visit("not_duplicates", options.distinctSamples);
    visit("mask_variable", options.maskVariable);
    visit("attribute_pattern", options.attributePattern);
    visit("crop", options.crop);
}

void fields(Is<FileLocation> auto& location, auto&& visit) {
    visit("path", location.relativePath);
    visit("absolute_path", location.absolutePath);
}

void fields(Is<Source> auto& source, auto&& visit) {
    fields(source.location, visit);
    visit("options", source.options);
    visit("labels", source.labelFile);
    visit("attributes", source.attributeFile);
    visit("image_dir", source.imageDirectory);
    visit("mask", source.maskFile);
    visit("guess_version", source.guessVersion);
}

void fields(Is<SampleEdit> auto& edit, auto&& visit) {
    visit("excluded", edit.isExcluded);
    visit("person", edit.person);
    visit("weight", edit.weight);
    visit("distinct", edit.isDistinct);
}

void fields(Is<SplitPlan> auto& plan, auto&& visit) {
    visit("kind", plan.type);
    visit("count", plan.count);
    visit("fraction", plan.fraction);
    visit("repeats", plan.repeatCount);
    visit("strangers", plan.nonMatedPersonCount);
    visit("allow_duplicates", plan.allowDuplicates);
    visit("source", plan.source);
    visit("target", plan.target);
    visit("group_by", plan.groupBy);
}

void fields(Is<CorruptionSpec> auto& noise, auto&& visit) {
    visit("kind", noise.type);
    visit("level", noise.level);
}

void fields(Is<Protocol> auto& protocol, auto&& visit) {
    visit("split", protocol.split);
    visit("test_noise", protocol.testNoise);
    visit("training_noise", protocol.trainingNoise);
}

void fields(Is<RunData> auto& data, auto&& visit) {
    visit("dataset", data.dataset);
    visit("test_set", data.testSet);
    visit("edits", data.edits);
    visit("fingerprint", data.fingerprint);
}

void fields(Is<MatrixPreview> auto& matrix, auto&& visit) {
    visit("title", matrix.title);
    visit("values", matrix.values);
    visit("images", matrix.samples);
}

void fields(Is<StoredRun> auto& run, auto&& visit) {
    visit("title", run.title);
    visit("pipeline", run.pipeline);
    visit("protocol", run.protocol);
    visit("data", run.data);
    visit("model", run.model);
    visit("splits", run.splits);
    visit("seconds", run.seconds);
    visit("matrices", run.matrices);
}

void fields(Is<ProjectContents> auto& project, auto&& visit) {
    visit("datasets", project.datasets);
    visit("open_dataset", project.openDataset);
    visit("test_set", project.testSet);
    visit("edits", project.edits);
    visit("runs", project.runs);
}

} // namespace facefactor::stored
