#include "ui/models/dataset_view_model.h"

#include "core/base/error.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/color_preview.h"
#include "ui/document/run_request.h"

#include <QLocale>

#include <format>

namespace facefactor {
namespace {

std::vector<SplitRole> computeFirstSplitRoles(const Dataset& dataset, SplitPlan plan, std::uint64_t seed) {
    plan.repeatCount = 1;
    const Split split = makeSplits(dataset, plan, seed).front();
    std::vector<SplitRole> roles(dataset.samples.size(), SplitRole::Unused);
    for (const int sample : split.train)
        roles[sample] = SplitRole::Train;
    for (const int sample : split.test)
        roles[sample] = SplitRole::Test;
    for (const int sample : split.excludedDuplicates)
        roles[sample] = SplitRole::LeftOut;
    return roles;
}

SamplePreview makeSamplePreview(const Dataset& dataset, int sample, const PipelineConfig& pipeline) {
    SamplePreview preview{dataset.samples[sample].image->toFloatImage()};
    if (const QImage colorImage = makeColorPreview(dataset.samples[sample], {}, 256); !colorImage.allGray())
        preview.colorImage = colorImage;
    try {
        // Explicit steps can be previewed even if another setting is invalid.
        const Strings steps =
            pipeline.preprocess ? *pipeline.preprocess : parsePipeline(pipeline).config.preprocess.value_or(Strings{});
        const Preprocessor& chain =
            preview.preprocessor.emplace(parseSteps(steps, pipeline.network), dataset.workingSize);
        preview.stages = computePreprocessingStages(chain, preview.original);
    } catch (const Error& error) {
        preview.errorMessage = error.what();
    }
    return preview;
}

} // namespace

DatasetViewModel::DatasetViewModel(OpenDataset& data, QObject* parent) : QObject(parent), data_(data) {
    connect(&data, &OpenDataset::replaced, this, &DatasetViewModel::open);
    connect(&data, &OpenDataset::firstSamplesRead, this, &DatasetViewModel::openPartialDataset);
    connect(&data, &OpenDataset::edited, this, [this] {
        dataset_ = data_.dataset();
        computeRoles();
        analyzeSamples();
        emit edited();
    });
    connect(&data, &OpenDataset::testSetReplaced, this, [this] {
        if (isComplete())
            computeRoles();
    });
    connect(&splitJob_, &Job::failed, this, [this](const QString& message) {
        std::ranges::fill(roles_, SplitRole::Unused);
        splitError_ = message;
        emit annotationsChanged();
    });
    for (const Job* job : {&lookalikeJob_, &analysisJob_, &previewJob_})
        connect(job, &Job::failed, this, &DatasetViewModel::analysisFailed);
}

void DatasetViewModel::open() {
    if (!isComplete()) {
        resetDataset(std::make_shared<const Dataset>());
        return;
    }
    resetDataset(data_.dataset());
    computeRoles();
    analyzeSamples();
    lookalikeJob_.start(
        [images = dataset_](Monitor&) {
            return std::make_shared<const NeighborIndices>(findLabelCheckNeighbors(*images));
        },
        [this](std::shared_ptr<const NeighborIndices> lookalikes) {
            lookalikes_ = std::move(lookalikes);
            analyzeSamples();
        });
}

void DatasetViewModel::openPartialDataset(std::vector<Sample> samples) {
    for (Sample& sample : samples)
        sample.person = unlabeled;
    const ImageSize size = samples.empty() ? ImageSize{} : samples.front().image->getSize();
    resetDataset(
        std::make_shared<const Dataset>(Dataset{.name = {}, .workingSize = size, .samples = std::move(samples)}));
}

void DatasetViewModel::resetDataset(std::shared_ptr<const Dataset> dataset) {
    for (Job* job : {&splitJob_, &lookalikeJob_, &analysisJob_, &previewJob_, &errorCountJob_})
        job->cancel();
    errorCounts_.clear();
    dataset_ = std::move(dataset);
    roles_.assign(dataset_->samples.size(), SplitRole::Unused);
    flags_.assign(dataset_->samples.size(), {});
    splitError_.clear();
    lookalikes_ = std::make_shared<const NeighborIndices>();
    overview_ = {};
    preview_ = {};
    selection_ = dataset_->samples.empty() ? Indices{} : Indices{0};
    emit opened();
    emit overviewChanged();
    emit selectionChanged();
    emit previewChanged();
    updatePreview();
}

void DatasetViewModel::setSettings(const PipelineConfig& pipeline, const Protocol& protocol) {
    const bool splitsDiffer = protocol.split != protocol_.split || pipeline.seed != pipeline_.seed;
    pipeline_ = pipeline;
    protocol_ = protocol;
    if (splitsDiffer && isComplete())
        computeRoles();
    updatePreview();
}

void DatasetViewModel::setRun(const std::shared_ptr<const Run>& run) {
    errorCountJob_.start(
        [run](Monitor&) { return run ? countErrorsBySample(*run->dataset, run->splits) : std::vector<ErrorCounts>{}; },
        [this](std::vector<ErrorCounts> sampleCounts) {
            errorCounts_ = std::move(sampleCounts);
            emit annotationsChanged();
        });
}

bool DatasetViewModel::isAnalyzing() const {
    return splitJob_.isRunning() || lookalikeJob_.isRunning() || analysisJob_.isRunning() || previewJob_.isRunning();
}

QStringList DatasetViewModel::describeSample(int sample) const {
    const Sample& shown = dataset_->samples[sample];
    QStringList notes;
    for (const auto& [name, value] : shown.attributes ? *shown.attributes : Attributes{})
        notes << toQString(std::format("{}: {}", name, value));
    if (shown.isExcluded)
        notes << tr("Excluded from training and testing.");
    else if (role(sample) == SplitRole::Train)
        notes << tr("Trains in the first split.");
    else if (role(sample) == SplitRole::Test)
        notes << tr("Is tested in the first split.");
    else if (role(sample) == SplitRole::LeftOut)
        notes << tr("Left out of the first split's test, since a duplicate trains.");
    if (const auto [testCount, errorCount] = errorCounts(sample); errorCount > 0)
        notes << tr("The current run got it wrong in %1 of %2.")
                     .arg(errorCount)
                     .arg(toQString(formatCount(testCount, "test", "tests")));
    if (shown.weight != 1)
        notes << tr("Has weight %1.").arg(QLocale().toString(shown.weight));
    if (const auto duplicate = flags(sample).duplicate) {
        const Sample& other = dataset_->samples[*duplicate];
        notes << (other.image->getHash() == shown.image->getHash() ? tr("Identical to %1.")
                                                                   : tr("Appears to be a copy of %1."))
                     .arg(toQString(other.name));
    }
    if (const auto lookalike = flags(sample).conflictingNeighbor)
        notes << tr("Perhaps mislabelled: it looks more like %1.").arg(toQString(getPersonName(*dataset_, *lookalike)));
    return notes;
}

void DatasetViewModel::select(Indices samples) {
    if (samples == selection_)
        return;
    selection_ = std::move(samples);
    emit selectionChanged();
    updatePreview();
}

void DatasetViewModel::excludeSelection(bool isExcluded) {
    data_.edit(selection_, {.isExcluded = isExcluded}, isExcluded ? tr("exclude images") : tr("include images"));
}

void DatasetViewModel::relabelSelection(const QString& person) {
    data_.edit(selection_, {.person = person.trimmed().toStdString()}, tr("relabel images"));
}

void DatasetViewModel::setSelectionWeight(float weight) {
    data_.edit(selection_, {.weight = weight}, tr("change weight"));
}

void DatasetViewModel::setSelectionDistinct(bool isDistinct) {
    data_.edit(selection_, {.isDistinct = isDistinct},
               isDistinct ? tr("mark as no duplicate") : tr("mark as duplicate"));
}

void DatasetViewModel::computeRoles() {
    splitJob_.start(
        [request = RunRequest{dataset_, data_.testSet(), pipeline_, protocol_}](Monitor&) {
            auto roles =
                computeFirstSplitRoles(*makeEvaluationDataset(request), request.protocol.split, request.pipeline.seed);
            // Samples of a separate test set are appended to the dataset, and are not displayed.
            roles.resize(request.dataset->samples.size());
            return roles;
        },
        [this](std::vector<SplitRole> roles) {
            roles_ = std::move(roles);
            splitError_.clear();
            emit annotationsChanged();
        });
}

void DatasetViewModel::analyzeSamples() {
    analysisJob_.start(
        [dataset = dataset_, lookalikes = lookalikes_](Monitor&) {
            return std::pair(flagSamples(*dataset, *lookalikes), computeOverview(*dataset));
        },
        [this](std::pair<std::vector<SampleFlags>, DatasetOverview> found) {
            std::tie(flags_, overview_) = std::move(found);
            emit annotationsChanged();
            emit overviewChanged();
        });
}

void DatasetViewModel::updatePreview() {
    if (selection_.empty()) {
        previewJob_.cancel();
        preview_ = {};
        emit previewChanged();
        return;
    }
    previewJob_.start([dataset = dataset_, sample = selection_.front(),
                       pipeline = pipeline_](Monitor&) { return makeSamplePreview(*dataset, sample, pipeline); },
                      [this](SamplePreview created) {
                          preview_ = std::move(created);
                          emit previewChanged();
                      });
}

} // namespace facefactor
