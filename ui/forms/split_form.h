#pragma once

#include "core/base/error.h"
#include "core/data/split.h"
#include "ui/forms/parameter_form.h"

#include <expected>

class QLabel;

namespace facefactor {

class TargetForm;

/// Editor for the target, the split kind and its parameters.
class SplitForm : public QWidget {
    Q_OBJECT

public:
    explicit SplitForm(QWidget* parent = nullptr);

    /// Throws an Error for `field::split` if a value is not valid.
    [[nodiscard]] SplitPlan plan() const;
    void setPlan(const SplitPlan& plan);
    /// Either may be null.
    void showData(const Dataset* dataset, const Dataset* testSet);
    /// `path` is a split file or a directory of split files.
    void setSplitFilePath(const QString& path);

signals:
    void changed();
    void testDirectoryRequested();
    void testFileRequested();

private:
    [[nodiscard]] SplitType kind() const;
    [[nodiscard]] ParameterSpecs specs() const;
    /// A plan with only the target and the group attribute.
    [[nodiscard]] SplitPlan task() const;
    void showFields();

    TargetForm* target_;
    QComboBox* kind_;
    ParameterForm* form_;
    QWidget* testSetRow_;
    QLabel* testSetName_;
    QWidget* filesRow_;
    QLabel* filesName_;
    std::optional<std::string> filesPath_;
    std::expected<ListedSplits, Error> listed_;
    /// Suggested train-where rules from the dataset's attributes, such as "subset=1".
    Strings rules_;
    /// The values entered for all split kinds, so that switching kinds preserves them.
    Settings enteredSettings_;
};

} // namespace facefactor
