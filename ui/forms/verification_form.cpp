#include "ui/forms/verification_form.h"

#include "core/io/datasets/pair_list.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/parameter_form.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace facefactor {

VerificationForm::VerificationForm()
    : pairs_(makePanelComboBox("experiment pairs", tr("Pairs to verify"))), rates_(new QLineEdit) {
    rates_->setObjectName("experiment rates");
    rates_->setAccessibleName(tr("False accept rates"));
    rates_->setToolTip(tr("The false accept rates at which the true accept rate is reported"));
    makeColumnLayout(this, pairs_, makeRowLayout(nullptr, ParameterForm::makeFieldLabel(tr("FAR")), Stretched{rates_}))
        ->setContentsMargins({});
    connect(pairs_, &QComboBox::activated, this, &VerificationForm::selectPairs);
    connect(rates_, &QLineEdit::textEdited, this, &VerificationForm::changed);
    setTask({});
}

VerificationTask VerificationForm::task() const {
    VerificationTask entered = task_;
    entered.falseAcceptRates = parseReportedRates(splitText(rates_->text().toStdString(), ','), "FAR");
    return entered;
}

void VerificationForm::setTask(const VerificationTask& task) {
    task_ = task;
    rates_->setText(toQString(joinNumbers(task.falseAcceptRates, ", ")));
    rates_->setCursorPosition(0);
    showPairChoices();
}

bool VerificationForm::usesSplits() const {
    return task_.usesSplits();
}

void VerificationForm::showPairChoices() {
    pairs_->clear();
    addChoice(*pairs_, "test", tr("All pairs of test images").toStdString());
    addChoice(*pairs_, "all", tr("All pairs of the dataset, without fitting").toStdString());
    if (!task_.pairListPath.empty())
        addChoice(*pairs_, "list", std::filesystem::path(task_.pairListPath).filename().string());
    addChoice(*pairs_, "open", tr("Open a list of pairs…").toStdString());
    selectId(*pairs_, task_.usesSplits() ? "test" : task_.usesAllImages ? "all" : "list");
}

void VerificationForm::selectPairs() {
    if (const std::string choice = getSelectedId(*pairs_); choice == "open") {
        const QString path = askFileToOpen(this, tr("Open a list of pairs"), tr("Lists (*.txt *.csv);;All files (*)"));
        if (!path.isEmpty()) {
            task_ = {};
            setPairListPath(task_, toPath(path));
        }
    } else if (choice != "list") {
        task_ = {.usesAllImages = choice == "all"};
    }
    showPairChoices();
    emit changed();
}

} // namespace facefactor
