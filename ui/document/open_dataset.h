#pragma once

#include "core/io/projects/project_file.h"
#include "core/report/exploration/suggested_settings.h"
#include "ui/jobs/job.h"

#include <QUndoStack>

#include <functional>

namespace facefactor {

/// The open dataset, the user's edits to it, and the separate test set.
class OpenDataset : public QObject {
    Q_OBJECT

public:
    explicit OpenDataset(QObject* parent);

    /// Replaces the open dataset, its edits and the test set once `source` has been read, and then calls `onOpened`. A
    /// failed or cancelled read changes nothing.
    void open(const DatasetSource& source, std::function<void()> onOpened = {});
    /// Repeats the last open() or read() with a corrected `source`, after variableNeeded().
    void retryReading(const DatasetSource& source);
    /// open() calls `confirm` before it discards unsaved edits, and changes nothing if that returns false.
    void setDiscardConfirmation(std::function<bool()> confirm) { confirmDiscard_ = std::move(confirm); }
    /// Like open(), but keeps the edits, which are keyed by image name. The current dataset stays open during the read.
    void read(const DatasetSource& source);
    void reload(const ReadOptions& options) { read({source_.source.path, options}); }
    void readTestSet(const DatasetSource& source);
    /// Reads the test set with the dataset's working size, crop and attribute pattern.
    void openTestSet(const QString& path);
    /// Closes the dataset and the test set, and cancels pending reads.
    void close();
    /// These take a dataset that is already loaded.
    void setDataset(const OpenedDataset& dataset, const SuggestedSettings& suggestion = {}, const Edits& edits = {});
    void setTestSet(const OpenedDataset& testSet);

    /// The method to suggest for the next dataset, if it can train on that dataset.
    [[nodiscard]] const std::string& preferredMethod() const { return preferredMethod_; }
    void setPreferredMethod(std::string id) { preferredMethod_ = std::move(id); }

    /// The dataset with the edits applied; null if none is open.
    [[nodiscard]] const std::shared_ptr<const Dataset>& dataset() const { return edited_; }
    [[nodiscard]] std::shared_ptr<const Dataset> testSet() const;
    /// The datasets without edits; `loaded` is null if there is none.
    [[nodiscard]] const OpenedDataset& source() const { return source_; }
    [[nodiscard]] const OpenedDataset& testSource() const { return testSource_; }
    /// Whether `other` has the open dataset's images at the same indices, as it does after edits or with a test set.
    [[nodiscard]] bool isBaseOf(const Dataset* other) const;

    /// Pushes one undo step, unless no sample changes.
    void edit(const Indices& samples, const SampleEdit& change, const QString& description);
    void edit(const std::map<int, SampleEdit>& changes, const QString& description);
    /// Replaces all edits in one undo step. `stored` come from a file, so they count as saved unless they replace
    /// unsaved ones.
    void restoreEdits(const Edits& stored, const QString& description);
    [[nodiscard]] Edits edits() const;
    [[nodiscard]] bool hasUnsavedEdits() const { return edits() != savedEdits_; }
    void markSaved(Edits edits) { savedEdits_ = std::move(edits); }
    QUndoStack* undoStack() { return &undoStack_; }

    Job& readingJob() { return readingJob_; }
    Job& testSetJob() { return testSetJob_; }

signals:
    /// The first images of a dataset that is being read while none is open.
    void firstSamplesRead(const std::vector<facefactor::Sample>& samples);
    /// The source is a list, and must be read again with the directory of its images.
    void imageDirectoryNeeded(const facefactor::DatasetSource& source, const QString& reason, bool isTestSet);
    /// The source must be read again with one of `choices` as its data variable.
    void variableNeeded(const facefactor::DatasetSource& source, const QStringList& choices, bool isTestSet);
    /// Emitted just before a new dataset replaces the open one.
    void settingsSuggested(const facefactor::SuggestedSettings& suggestion, bool hasOtherPeople);
    /// The open dataset and its edits have been dropped.
    void closed();
    /// A different dataset, or none, is now open.
    void replaced();
    void edited();
    void testSetReplaced();
    /// Emitted after replaced(), edited() and testSetReplaced().
    void changed();
    void fileUsed(const QString& path);

private:
    class EditCommand;

    void commitEdits(const Edits& changes);
    void setOrphanedEdits(const Edits& edits);

    OpenedDataset source_;
    OpenedDataset testSource_;
    std::shared_ptr<const Dataset> edited_;
    /// All applied edits, including those that restore a sample's original state.
    Edits applied_;
    Edits savedEdits_;
    /// Edits of images that the dataset lacks, such as unreadable files. They are kept so that a save drops none.
    Edits orphanedEdits_;
    std::function<bool()> confirmDiscard_;
    /// Receives the result of the latest open() or read().
    std::function<void(const OpenedDataset&, const SuggestedSettings&)> onRead_;
    std::string preferredMethod_ = "nmf";
    int readGeneration_ = 0;
    QUndoStack undoStack_;
    Job readingJob_{this};
    Job testSetJob_{this};
};

} // namespace facefactor
