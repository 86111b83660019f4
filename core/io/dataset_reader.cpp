#include "core/io/dataset_reader.h"

#include "core/base/try_invoke.h"
#include "core/data/crop.h"
#include "core/data/demo_faces.h"
#include "core/data/duplicates.h"
#include "core/io/datasets/annotation_files.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/mask_application.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/datasets/numpy_file.h"
#include "core/io/datasets/path_attributes.h"
#include "core/io/datasets/pixel_table.h"
#include "core/io/datasets/readers.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"
#include "core/io/images/image_reader.h"
#include "core/io/models/model_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

[[noreturn]] void throwSourceError(const std::filesystem::path& path, std::string_view problem) {
    throw Error(std::format("'{}' {}", escapeFileName(path.native()), problem), field::dataset);
}

bool hasArchiveSignature(std::string_view start) {
    constexpr std::array signatures{"PK\x03\x04", "PK\x05\x06", "\x1F\x8B", "BZh9", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"};
    constexpr std::size_t tarSignatureOffset = 257;
    return std::ranges::any_of(signatures, [&](const char* signature) { return start.starts_with(signature); }) ||
           start.find("ustar", tarSignatureOffset) == tarSignatureOffset;
}

LoadedDataset readByContent(const ReadRequest& request) {
    const std::filesystem::path& path = request.path;
    std::error_code failure;
    const auto status = std::filesystem::status(path, failure);
    if (status.type() == std::filesystem::file_type::not_found)
        throwSourceError(path, describeMissingFile(path));
    if (is_directory(status))
        return readDirectory(request);
    if (!failure && !is_regular_file(status))
        throwSourceError(path, "is neither a folder nor an ordinary file.");

    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throwSourceError(path, std::format("cannot be opened: {}.", file.errorString().toStdString()));
    const std::string start = file.read(512).toStdString();
    const std::string extension = toLowerAscii(path.extension().native());
    if (start.empty())
        throwSourceError(path, "is empty.");
    if (extension == modelExtension)
        throwSourceError(path, "is a model, not a dataset.");
    if (extension == ".xlsx" || extension == ".xls" || extension == ".ods")
        throwSourceError(path, "is a workbook. Save the list as CSV and open that.");
    if (start.starts_with("MATLAB ") || extension == ".mat")
        return readMatrixFile(request, listMatVariables);
    if (start.starts_with("\x93NUMPY"))
        return readMatrixFile(request, listNpyVariables);
    if (extension == ".npz")
        return readMatrixFile(request, listNpzVariables);
    if (hasArchiveSignature(start) || extension == ".zip" || extension == ".tar" || extension == ".bz2")
        return readArchive(request);
    if (detectImageFormat(start) != nullptr)
        throwSourceError(path, "is a single image. Open the folder that holds the images.");
    if (request.options.hasFeatureVectors != true &&
        !isPixelTable(path, request.options.imageDirectory.value_or(path.parent_path())))
        return readImageList(request);
    return readMatrixFile(request, [&](const std::filesystem::path& table) {
        return listTableVariables(table, request.options.usesFirstGuessVersion());
    });
}

void readMasks(LoadedDataset& loaded, const DatasetSource& source, Monitor& monitor) {
    const std::filesystem::path path = source.options.maskFile.value_or(source.path);
    const std::string name = escapeFileName(path.filename().native());
    if (const auto mask = tryInvoke([&] { return readImage(path, maxProbePixels); })) {
        applyMasks(loaded.dataset,
                   {{name, std::make_shared<const StoredImage>(mask->image), unlabeled, mask->originalSize}}, false);
    } else {
        const auto masks =
            tryInvoke([&] { return readByContent({path, makeMaskReadOptions(loaded, source.options), monitor, {}}); });
        if (!masks)
            throw Error(std::format("Cannot read the mask: {}", masks.error().what()), field::dataset);
        if (path == source.path && masks->resolvedOptions.dataVariable == loaded.resolvedOptions.dataVariable)
            throw Error("The mask is the dataset itself. Name another file, or another variable with 'mask-variable'.",
                        field::dataset);
        applyMasks(loaded.dataset, masks->dataset.samples, !masks->resolvedOptions.dataVariable);
    }
    loaded.dataset.inputChanges.push_back("mask=" + source.options.maskVariable.value_or(name));
    loaded.resolvedOptions.maskFile = source.options.maskFile;
    loaded.resolvedOptions.maskVariable = source.options.maskVariable;
}

/// Ties are broken by the median area.
ImageSize findMostCommonSize(const Dataset& dataset) {
    std::map<ImageSize, int> counts;
    int maxCount = 0;
    for (const Sample& sample : dataset.samples)
        maxCount = std::max(maxCount, ++counts[sample.image->getSize()]);
    std::vector<ImageSize> tied;
    for (const auto& [size, count] : counts) {
        if (count == maxCount)
            tied.push_back(size);
    }
    std::ranges::stable_sort(tied, {}, &ImageSize::getPixelCount);
    return tied[(tied.size() - 1) / 2];
}

void checkWorkingSize(ImageSize size) {
    constexpr Index maxPixels = Index{1} << 20;
    if (size.width < 1 || size.height < 1 || size.getPixelCount() > maxPixels)
        throw Error(std::format("The working size {} must have from 1 to {} pixels.", toText(size), maxPixels),
                    field::dataset);
}

std::string makeDatasetName(const std::filesystem::path& path) {
    const auto absolutePath = std::filesystem::absolute(path).lexically_normal();
    return escapeFileName(
        (absolutePath.has_filename() ? absolutePath : absolutePath.parent_path()).filename().native());
}

void checkReadOptions(const ReadOptions& options) {
    if (options.workingSize)
        checkWorkingSize(*options.workingSize);
    if (options.crop)
        parseCropRegion(*options.crop);
    if (options.sampleAxis && options.sampleAxis != sampleAxes::first && options.sampleAxis != sampleAxes::last)
        throw Error(std::format("'sample-axis' is '{}', but must be first or last.", *options.sampleAxis),
                    field::dataset);
    if (options.divisor && !(*options.divisor > 0 && std::isfinite(*options.divisor)))
        throw Error(std::format("'divisor' is {}, but must be above 0 and finite.", *options.divisor), field::dataset);
}

void markDistinctSamples(Dataset& dataset, const Strings& names) {
    for (const std::string& name : names) {
        const auto sample = std::ranges::find(dataset.samples, name, &Sample::name);
        if (sample == dataset.samples.end())
            throw Error(
                std::format("'not-duplicate' names '{}', but the dataset has no such image. Its names look like '{}'.",
                            name, dataset.samples.front().name),
                field::dataset);
        sample->isDistinct = true;
    }
}

/// Sets Dataset::inferredOptions, and the fields of `loaded.resolvedOptions` that are never inferred.
void recordOptions(LoadedDataset& loaded, const ReadOptions& given) {
    Dataset& dataset = loaded.dataset;
    const auto givenValues = listOptionValues(given, loaded);
    dataset.inferredOptions = listOptionValues(loaded.resolvedOptions, loaded);
    std::erase_if(dataset.inferredOptions, [&](const ReadOptionValue& guess) {
        // Choosing a file's only variable does not count as inference.
        return std::ranges::contains(givenValues, guess.option, &ReadOptionValue::option) ||
               (guess.option.ends_with("-variable") && guess.choices == Strings{guess.value} &&
                (guess.option == "data-variable" || given.labelFile));
    });
    const auto needsResizing = [&](const Sample& sample) { return sample.originalSize != dataset.workingSize; };
    if (std::ranges::any_of(dataset.samples, needsResizing)) {
        dataset.inputChanges.push_back("resized=" + toText(dataset.workingSize));
        if (!given.workingSize)
            dataset.inferredOptions.push_back({"working-size", toText(dataset.workingSize)});
    }
    if (!dataset.hasFeatureVectors)
        loaded.resolvedOptions.workingSize = dataset.workingSize;
    loaded.resolvedOptions.labelFile = given.labelFile;
    loaded.resolvedOptions.attributeFile = given.attributeFile;
    loaded.resolvedOptions.distinctSamples = given.distinctSamples;
    loaded.resolvedOptions.attributePattern = given.attributePattern;
    loaded.resolvedOptions.crop = given.crop;
    loaded.resolvedOptions.guessVersion = given.guessVersion;
}

} // namespace

LoadedDataset readDataset(const DatasetSource& source, Monitor& monitor, const PreviewCallback& onFirstSamples) {
    const ReadOptions& options = source.options;
    checkReadOptions(options);
    LoadedDataset loaded;
    if (source.path.empty()) {
        loaded.dataset = generateDemoFaces();
    } else {
        registerFaceSource(source.path);
        loaded = readByContent({source.path, options, monitor, onFirstSamples});
        loaded.dataset.name = makeDatasetName(source.path);
    }
    Dataset& dataset = loaded.dataset;
    if (!loaded.resolvedOptions.dataVariable) {
        if (options.hasFeatureVectors == true)
            throw Error(std::format("--features needs a matrix file, but '{}' holds images.", dataset.name),
                        field::dataset);
        // The matrix reader needs the labels earlier, to tell rows from columns.
        if (options.labelFile)
            joinLabelFile(loaded, options);
        dataset.inputChanges = {"color=luma", "orientation=EXIF", "divisor=the white level of the file's format"};
    }
    if (options.attributeFile)
        joinAttributeFile(loaded, *options.attributeFile);
    if (options.attributePattern)
        addPatternAttributes(dataset, *options.attributePattern);
    if (!source.path.empty())
        markDuplicates(dataset);
    if (options.maskFile || options.maskVariable)
        readMasks(loaded, source, monitor);
    if (options.crop)
        cropSamples(dataset, parseCropRegion(*options.crop));
    markDistinctSamples(dataset, options.distinctSamples.value_or(Strings{}));
    dataset.workingSize = options.workingSize.value_or(findMostCommonSize(dataset));
    recordOptions(loaded, options);
    monitor.onProgress("Reading images", 1);
    return loaded;
}

} // namespace facefactor
