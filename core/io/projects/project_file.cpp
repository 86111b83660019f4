#include "core/io/projects/project_file.h"

#include "core/base/try_invoke.h"
#include "core/data/attributes.h"
#include "core/data/prediction_task.h"
#include "core/io/models/model_restore.h"
#include "core/io/projects/project_fields.h"
#include "core/io/storage/container.h"

#include <algorithm>
#include <format>
#include <limits>

namespace facefactor {
namespace {

constexpr ContainerType projectContainer{"project", projectExtension, 3, "File > Save project", "open an earlier copy"};

/// Resolves symbolic links, so that ".." can be applied lexically.
std::filesystem::path getCanonicalParent(const std::filesystem::path& file) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(file), ignored).parent_path();
}

stored::FileLocation storeLocation(const std::filesystem::path& path, const std::filesystem::path& directory) {
    // The last component is not resolved, so that a symbolic link next to the project moves with it.
    const auto absolute = std::filesystem::absolute(path.empty() ? "." : path);
    std::error_code ignored;
    const auto canonicalPath = std::filesystem::weakly_canonical(absolute.parent_path(), ignored) / absolute.filename();
    return {canonicalPath.lexically_relative(directory).string(), absolute.string()};
}

std::filesystem::path resolveLocation(const stored::FileLocation& location, const std::filesystem::path& directory) {
    auto candidatePath = (directory / location.relativePath).lexically_normal();
    if (!candidatePath.has_filename())
        candidatePath = candidatePath.parent_path();
    std::error_code ignored;
    const bool usesAbsolutePath =
        !exists(candidatePath, ignored) && std::filesystem::exists(location.absolutePath, ignored);
    return usesAbsolutePath ? std::filesystem::path(location.absolutePath) : candidatePath;
}

stored::Source storeSource(const DatasetSource& source, const std::filesystem::path& directory) {
    const auto storePath = [&](const std::filesystem::path& path) { return storeLocation(path, directory); };
    const ReadOptions& options = source.options;
    return {source.path.empty() ? stored::FileLocation{} : storePath(source.path),
            options,
            options.labelFile.transform(storePath),
            options.attributeFile.transform(storePath),
            options.imageDirectory.transform(storePath),
            options.guessVersion,
            options.maskFile.transform(storePath)};
}

DatasetSource locateSource(const stored::Source& source, const std::filesystem::path& directory) {
    const auto resolvePath = [&](const stored::FileLocation& location) { return resolveLocation(location, directory); };
    ReadOptions options = source.options;
    options.labelFile = source.labelFile.transform(resolvePath);
    options.attributeFile = source.attributeFile.transform(resolvePath);
    options.imageDirectory = source.imageDirectory.transform(resolvePath);
    options.maskFile = source.maskFile.transform(resolvePath);
    options.guessVersion = source.guessVersion.value_or(1);
    return {source.location.relativePath.empty() ? std::filesystem::path() : resolvePath(source.location),
            std::move(options)};
}

stored::RunData storeRunData(const Dataset& dataset, const std::vector<OpenedDataset>& datasets) {
    const auto findSourceIndex = [&](const Sample& sample) {
        const auto found = std::ranges::find_if(datasets, [&](const OpenedDataset& opened) {
            return opened.loaded && opened.loaded->dataset.samples.front().image == sample.image;
        });
        if (found == datasets.end())
            throw Error(std::format("the source of the dataset '{}' is not known", dataset.name));
        return static_cast<int>(found - datasets.begin());
    };
    stored::RunData data{.dataset = findSourceIndex(dataset.samples.front()),
                         .fingerprint = computeFingerprint(dataset)};
    const Dataset& original = datasets[data.dataset].loaded->dataset;
    data.edits = diffEdits(original, dataset);
    if (dataset.samples.size() > original.samples.size())
        data.testSet = findSourceIndex(dataset.samples[original.samples.size()]);
    return data;
}

/// Null unless the rebuilt dataset has the run's fingerprint.
std::shared_ptr<const Dataset> rebuildRunData(const stored::RunData& data, const SplitPlan& plan,
                                              const std::vector<OpenedDataset>& datasets) {
    if (!datasets[data.dataset].loaded || (data.testSet && !datasets[*data.testSet].loaded))
        return nullptr;
    Dataset dataset = applySampleEdits(datasets[data.dataset].loaded->dataset, data.edits);
    if (data.testSet)
        dataset = appendTestSet(dataset, datasets[*data.testSet].loaded->dataset);
    const auto labeled =
        tryInvoke([&] { return applyPredictionTask(std::make_shared<const Dataset>(std::move(dataset)), plan); });
    return labeled && computeFingerprint(**labeled) == data.fingerprint ? *labeled : nullptr;
}

/// Throws an Error unless the run's splits and matrices are consistent in themselves, whatever its dataset.
void validateRunResults(const stored::StoredRun& run) {
    constexpr Index maxCount = std::numeric_limits<int>::max();
    for (const SplitResult& split : run.splits)
        stored::requireEntry(stored::isSplitConsistent(split, maxCount, maxCount), "splits");
    if (!run.matrices)
        return;
    const auto isImageIndex = [&](int index) {
        return index >= 0 && index < std::ssize(run.model.gallery.getImages());
    };
    for (const auto& [title, values, images] : *run.matrices)
        stored::requireEntry(!images.empty() && values.rows() == std::ssize(images) && values.cols() == values.rows() &&
                                 std::ranges::all_of(images, isImageIndex),
                             "matrices");
}

/// A label, attribute or mask file or an image directory that is missing is assumed to have moved with the dataset.
void relocateSource(DatasetSource& source, const std::filesystem::path& newPath) {
    ReadOptions& options = source.options;
    for (auto* path : {&options.labelFile, &options.attributeFile, &options.imageDirectory, &options.maskFile}) {
        if (std::error_code ignored; *path && !exists(path->value(), ignored))
            *path = (newPath / path->value().lexically_relative(source.path)).lexically_normal();
    }
    source.path = newPath;
}

void validateProjectContents(stored::ProjectContents& contents) {
    const auto validateIndex = [&](std::optional<int> index) {
        if (index && (*index < 0 || *index >= std::ssize(contents.datasets)))
            throw Error(std::format("it has the dataset index {}, but 'datasets' has {} entries", *index,
                                    contents.datasets.size()));
    };
    validateIndex(contents.openDataset);
    validateIndex(contents.testSet);
    for (auto& run : contents.runs) {
        validateRunResults(run);
        if (run.data) {
            validateIndex(run.data->dataset);
            validateIndex(run.data->testSet);
        }
    }
}

Run restoreRun(stored::StoredRun& storedRun, const std::vector<OpenedDataset>& datasets, Strings& problems) {
    if (storedRun.matrices)
        storedRun.model.pipeline.setPreviews(std::move(*storedRun.matrices));
    Run run{.pipeline = storedRun.pipeline,
            .protocol = storedRun.protocol,
            .model = std::make_shared<const Model>(std::move(storedRun.model)),
            .splits = std::move(storedRun.splits),
            .seconds = storedRun.seconds};
    run.summary = summarizeSplits(run.splits);
    if (!storedRun.data)
        return run;
    auto dataset = rebuildRunData(*storedRun.data, run.protocol.split, datasets);
    if (dataset && !run.splits.empty() && std::ranges::all_of(run.splits, [&](const auto& split) {
            return stored::isSplitValidForDataset(split, *dataset);
        }))
        run.dataset = std::move(dataset);
    else
        problems.push_back(std::format("The data of '{}' is missing or has changed.", storedRun.title));
    return run;
}

} // namespace

bool sharesImages(const Dataset& dataset, const Dataset& part) {
    return !part.samples.empty() &&
           std::ranges::find(dataset.samples, part.samples.front().image, &Sample::image) != dataset.samples.end();
}

Edits diffEdits(const Dataset& original, const Dataset& edited) {
    Edits edits;
    for (int i = 0; i < std::ssize(original.samples); ++i) {
        const Sample& before = original.samples[i];
        const Sample& after = edited.samples.at(i);
        SampleEdit edit;
        if (after.isExcluded != before.isExcluded)
            edit.isExcluded = after.isExcluded;
        // The labels of a run's dataset may be those of a target attribute.
        if (std::string person = getAttribute(edited, i, attribute::person); person != getPersonName(original, i))
            edit.person = std::move(person);
        if (after.weight != before.weight)
            edit.weight = after.weight;
        if (after.isDistinct != before.isDistinct)
            edit.isDistinct = after.isDistinct;
        if (edit != SampleEdit{})
            edits.emplace(before.name, edit);
    }
    return edits;
}

void saveProject(const Project& project, const std::filesystem::path& path) {
    writeContainer(projectContainer, path, [&](ZipMembers& arrays) {
        stored::ProjectContents contents{
            .openDataset = project.openDataset, .testSet = project.testSet, .edits = project.edits};
        for (const auto& opened : project.datasets)
            contents.datasets.push_back(storeSource(opened.source, getCanonicalParent(path)));
        for (const auto& [title, run] : project.runs) {
            const auto data =
                run->dataset ? std::optional(storeRunData(*run->dataset, project.datasets)) : std::nullopt;
            contents.runs.push_back(
                {title, run->pipeline, run->protocol, data, *run->model, run->splits, run->seconds});
            // A run without splits may be an edited model, whose images are no longer those of the matrices.
            if (!run->splits.empty() && !run->model->pipeline.getFitResult().previews.empty())
                contents.runs.back().matrices = run->model->pipeline.getFitResult().previews;
        }
        return stored::toManifest(contents, arrays);
    });
}

bool isProjectFile(const std::filesystem::path& path) {
    return toLowerAscii(path.extension().string()) == projectExtension || isContainer(projectContainer, path);
}

LoadedProject loadProject(const std::filesystem::path& path, Monitor& monitor, const Relocations& relocations) {
    stored::ProjectContents contents;
    readContainer(projectContainer, path, [&](const QJsonObject& manifest, const ZipMembers& arrays) {
        contents = stored::fromManifest<stored::ProjectContents>(manifest, arrays);
        validateProjectContents(contents);
    });
    LoadedProject result{{.openDataset = contents.openDataset, .testSet = contents.testSet, .edits = contents.edits}};
    auto& [project, problems] = result;
    for (const auto& source : contents.datasets) {
        OpenedDataset opened{locateSource(source, getCanonicalParent(path))};
        if (const auto moved = relocations.find(static_cast<int>(project.datasets.size())); moved != relocations.end())
            relocateSource(opened.source, moved->second);
        try {
            opened.loaded = std::make_shared<const LoadedDataset>(readDataset(opened.source, monitor));
            // Validates the edits here, where an error can be reported as a problem.
            applySampleEdits(opened.loaded->dataset, project.edits);
        } catch (const Error& error) {
            opened.loaded = nullptr;
            problems.emplace_back(error.what());
        }
        project.datasets.push_back(std::move(opened));
    }
    for (auto& run : contents.runs)
        project.runs.push_back({run.title, std::make_shared<const Run>(restoreRun(run, project.datasets, problems))});
    return result;
}

} // namespace facefactor
