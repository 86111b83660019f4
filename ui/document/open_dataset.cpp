#include "ui/document/open_dataset.h"

#include "core/io/files/qt_text.h"

#include <expected>
#include <variant>

namespace facefactor {
namespace {

/// The dataset; or else the candidate data variables, or the reason why an image directory is required.
using ReadResult = std::expected<OpenedDataset, std::variant<QStringList, QString>>;

ReadResult tryReadDataset(const DatasetSource& source, Monitor& monitor, const PreviewCallback& onFirstSamples = {}) {
    try {
        return OpenedDataset{source,
                             std::make_shared<const LoadedDataset>(readDataset(source, monitor, onFirstSamples))};
    } catch (const AmbiguousVariableError& ambiguity) {
        QStringList variables;
        for (const auto& choice : ambiguity.getChoices())
            variables << toQString(choice);
        return std::unexpected(variables);
    } catch (const ImagesNotFoundError& error) {
        return std::unexpected(QString(error.what()));
    }
}

void requestMissingOption(OpenDataset& data, const DatasetSource& source, const ReadResult& readResult,
                          bool isTestSet) {
    if (const auto* variables = get_if<QStringList>(&readResult.error()))
        emit data.variableNeeded(source, *variables, isTestSet);
    else
        emit data.imageDirectoryNeeded(source, get<QString>(readResult.error()), isTestSet);
}

std::shared_ptr<const Dataset> getSharedDataset(const OpenedDataset& opened) {
    return opened.loaded ? std::shared_ptr<const Dataset>(opened.loaded, &opened.loaded->dataset) : nullptr;
}

bool changesSample(const SampleEdit& change, const Dataset& dataset, int index) {
    const Sample& sample = dataset.samples[index];
    return (change.isExcluded && change.isExcluded != sample.isExcluded) ||
           (change.isDistinct && change.isDistinct != sample.isDistinct) ||
           (change.weight && change.weight != sample.weight) ||
           (change.person && change.person != getPersonName(dataset, index));
}

} // namespace

class OpenDataset::EditCommand : public QUndoCommand {
public:
    EditCommand(OpenDataset& target, const QString& text, Edits before, Edits after)
        : QUndoCommand(text), target_(target), before_(std::move(before)), after_(std::move(after)) {}

    void redo() override { target_.commitEdits(after_); }
    void undo() override { target_.commitEdits(before_); }

private:
    OpenDataset& target_;
    Edits before_;
    Edits after_;
};

OpenDataset::OpenDataset(QObject* parent) : QObject(parent) {
    for (const auto signal : {&OpenDataset::replaced, &OpenDataset::edited, &OpenDataset::testSetReplaced})
        connect(this, signal, this, &OpenDataset::changed);
    connect(&readingJob_, &Job::runningChanged, this, [this](bool isRunning) {
        // Clears the preview samples of a failed or canceled read.
        if (!isRunning && !edited_)
            emit replaced();
    });
}

void OpenDataset::open(const DatasetSource& source, std::function<void()> onOpened) {
    if (!edited_)
        close();
    onRead_ = [this, onOpened = std::move(onOpened)](const OpenedDataset& opened, const SuggestedSettings& suggestion) {
        if (hasUnsavedEdits() && confirmDiscard_ && !confirmDiscard_())
            return;
        if (edited_)
            close();
        setDataset(opened, suggestion);
        if (onOpened)
            onOpened();
    };
    retryReading(source);
}

void OpenDataset::close() {
    readingJob_.cancel();
    testSetJob_.cancel();
    savedEdits_.clear();
    const bool wasOpen = edited_ != nullptr;
    setDataset({});
    setTestSet({});
    if (wasOpen)
        emit closed();
}

void OpenDataset::read(const DatasetSource& source) {
    onRead_ = [this](const OpenedDataset& opened, const SuggestedSettings& suggestion) {
        setDataset(opened, suggestion, edits());
    };
    retryReading(source);
}

void OpenDataset::retryReading(const DatasetSource& source) {
    const PreviewCallback forwardSamples = [this, generation = ++readGeneration_](std::vector<Sample> samples) {
        QMetaObject::invokeMethod(this, [this, generation, samples = std::move(samples)] {
            if (generation == readGeneration_ && readingJob_.isRunning() && !edited_)
                emit firstSamplesRead(samples);
        });
    };
    readingJob_.start(
        [source, forwardSamples, method = preferredMethod_](Monitor& monitor) {
            const ReadResult readResult = tryReadDataset(source, monitor, forwardSamples);
            return std::pair(readResult,
                             readResult ? suggestSettings(readResult->loaded->dataset, method) : SuggestedSettings{});
        },
        [this, source, onRead = onRead_](const std::pair<ReadResult, SuggestedSettings>& outcome) {
            if (const auto& [readResult, suggestion] = outcome; readResult)
                onRead(*readResult, suggestion);
            else
                requestMissingOption(*this, source, readResult, false);
        });
}

void OpenDataset::readTestSet(const DatasetSource& source) {
    testSetJob_.start([source](Monitor& monitor) { return tryReadDataset(source, monitor); },
                      [this, source](const ReadResult& readResult) {
                          readResult ? setTestSet(*readResult) : requestMissingOption(*this, source, readResult, true);
                      });
}

void OpenDataset::openTestSet(const QString& path) {
    if (!path.isEmpty())
        readTestSet({toPath(path),
                     {.workingSize = edited_ ? std::optional(edited_->workingSize) : std::nullopt,
                      .attributePattern = source_.source.options.attributePattern,
                      .crop = source_.source.options.crop}});
}

void OpenDataset::setDataset(const OpenedDataset& dataset, const SuggestedSettings& suggestion, const Edits& edits) {
    if (dataset.loaded)
        emit settingsSuggested(suggestion,
                               !source_.loaded || source_.loaded->dataset.people != dataset.loaded->dataset.people);
    source_ = dataset;
    edited_ = getSharedDataset(source_);
    applied_.clear();
    setOrphanedEdits(edits);
    undoStack_.clear();
    emit replaced();
    if (edited_ && !edits.empty()) {
        Edits emptyEdits = edits;
        for (auto& [name, edit] : emptyEdits)
            edit = {};
        undoStack_.push(new EditCommand(*this, tr("the earlier edits"), std::move(emptyEdits), edits));
    }
    if (edited_ && !source_.source.path.empty())
        emit fileUsed(fromPath(source_.source.path));
}

void OpenDataset::setTestSet(const OpenedDataset& testSet) {
    testSource_ = testSet;
    emit testSetReplaced();
}

std::shared_ptr<const Dataset> OpenDataset::testSet() const {
    return getSharedDataset(testSource_);
}

bool OpenDataset::isBaseOf(const Dataset* other) const {
    return other != nullptr && edited_ && other->samples.front().image == edited_->samples.front().image;
}

void OpenDataset::edit(const Indices& samples, const SampleEdit& change, const QString& description) {
    std::map<int, SampleEdit> changes;
    for (const int sample : samples)
        changes.emplace_hint(changes.end(), sample, change);
    edit(changes, description);
}

void OpenDataset::edit(const std::map<int, SampleEdit>& changes, const QString& description) {
    Edits before;
    Edits after;
    for (const auto& [sample, change] : changes) {
        if (!edited_ || !changesSample(change, *edited_, sample))
            continue;
        const std::string& name = edited_->samples[sample].name;
        const auto found = applied_.find(name);
        const SampleEdit previous = found == applied_.end() ? SampleEdit{} : found->second;
        before.emplace_hint(before.end(), name, previous);
        after.emplace_hint(after.end(), name, mergeEdits(previous, change));
    }
    if (!after.empty())
        undoStack_.push(new EditCommand(*this, description, std::move(before), std::move(after)));
}

void OpenDataset::restoreEdits(const Edits& stored, const QString& description) {
    if (!edited_ || stored == edits())
        return;
    const bool hadUnsavedEdits = hasUnsavedEdits();
    Edits before = applied_;
    Edits after = stored;
    for (const auto& entry : stored)
        before.try_emplace(entry.first);
    for (const auto& entry : applied_)
        after.try_emplace(entry.first);
    setOrphanedEdits(stored);
    undoStack_.push(new EditCommand(*this, description, std::move(before), std::move(after)));
    if (!hadUnsavedEdits)
        savedEdits_ = edits();
}

void OpenDataset::setOrphanedEdits(const Edits& edits) {
    orphanedEdits_.clear();
    if (!edited_)
        return;
    orphanedEdits_ = edits;
    for (const Sample& sample : edited_->samples)
        orphanedEdits_.erase(sample.name);
}

Edits OpenDataset::edits() const {
    Edits all = edited_ ? diffEdits(source_.loaded->dataset, *edited_) : Edits{};
    all.insert(orphanedEdits_.begin(), orphanedEdits_.end());
    return all;
}

void OpenDataset::commitEdits(const Edits& changes) {
    for (const auto& [name, edit] : changes)
        applied_.insert_or_assign(name, edit);
    edited_ = std::make_shared<const Dataset>(applySampleEdits(source_.loaded->dataset, applied_));
    emit edited();
}

} // namespace facefactor
