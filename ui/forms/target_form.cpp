#include "ui/forms/target_form.h"

#include "core/data/attributes.h"
#include "core/data/prediction_task.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/section.h"

#include <QComboBox>

#include <algorithm>

namespace facefactor {

TargetForm::TargetForm(QWidget* parent)
    : QWidget(parent), target_(makePanelComboBox("target", tr("What to predict"))),
      group_(makePanelComboBox("group by", tr("What stays on one side of a split"))) {
    target_->setToolTip(tr("The person, or an attribute such as the expression"));
    group_->setToolTip(tr("No value of this attribute has both training and test images"));
    makeCompactColumn(this, {target_, group_});
    connect(target_, &QComboBox::currentIndexChanged, this, [this] {
        const std::string id = getSelectedId(*target_);
        plan_ = {.target = id.empty() ? std::nullopt : std::optional(id)};
        listChoices();
        emit edited();
    });
    connect(group_, &QComboBox::currentIndexChanged, this, [this] {
        const std::string id = getSelectedId(*group_);
        plan_.groupBy.reset();
        if (id != getGroupAttribute(plan_))
            plan_.groupBy = id.empty() ? noGrouping : id;
        emit edited();
    });
    listChoices();
}

void TargetForm::setDataset(const Dataset* dataset) {
    Strings attributes = dataset != nullptr ? listAttributeNames(*dataset) : Strings{};
    std::erase(attributes, attribute::person);
    if (std::exchange(attributes_, attributes) != attributes)
        listChoices();
}

void TargetForm::setPlan(const SplitPlan& plan) {
    plan_ = {.target = plan.target, .groupBy = plan.groupBy};
    listChoices();
}

void TargetForm::applyTo(SplitPlan& plan) const {
    plan.target = plan_.target;
    plan.groupBy = plan_.groupBy;
}

void TargetForm::listChoices() {
    const auto fillBox = [](QComboBox& box, const QString& emptyTitle, const QString& title, Strings names,
                            const std::string& selected) {
        if (!selected.empty() && !std::ranges::contains(names, selected))
            names.push_back(selected);
        const QSignalBlocker blocker(box);
        box.clear();
        addChoice(box, "", emptyTitle.toStdString());
        for (const std::string& name : names)
            addChoice(box, name, title.arg(toQString(name)).toStdString());
        selectId(box, selected);
    };
    const std::string target = getTargetAttribute(plan_);
    const std::string group = getGroupAttribute(plan_);
    Strings groups = attributes_;
    if (!target.empty())
        groups.insert(groups.begin(), attribute::person);
    std::erase(groups, target);
    fillBox(*target_, tr("Predict the person"), tr("Predict %1"), attributes_, target);
    fillBox(*group_, tr("Split the images freely"), tr("Keep each %1 on one side"), groups, group);
    // Every dataset has a measured side-light, which alone is no reason for two more controls.
    const bool hasOwnAttributes = std::ranges::count(attributes_, attribute::sideLight) < std::ssize(attributes_);
    setVisible(hasOwnAttributes || !target.empty() || !group.empty());
}

} // namespace facefactor
