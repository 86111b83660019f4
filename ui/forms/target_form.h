#pragma once

#include "core/data/split.h"

#include <QWidget>

class QComboBox;

namespace facefactor {

/// Editor for what is predicted, and for what stays on one side of a split. It hides itself unless the dataset has
/// attributes.
class TargetForm : public QWidget {
    Q_OBJECT

public:
    explicit TargetForm(QWidget* parent);

    /// `dataset` may be null. The selection is kept, even if the dataset lacks its attribute.
    void setDataset(const Dataset* dataset);
    /// Shows the plan's target and group attribute.
    void setPlan(const SplitPlan& plan);
    /// Sets them in `plan`.
    void applyTo(SplitPlan& plan) const;

signals:
    /// The user has changed one of the two.
    void edited();

private:
    void listChoices();

    QComboBox* target_;
    QComboBox* group_;
    /// The dataset's attributes, other than the person.
    Strings attributes_;
    /// Only its target and group attribute are used.
    SplitPlan plan_;
};

} // namespace facefactor
