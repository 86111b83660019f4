#include "ui/forms/dataset_list_form.h"

#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/forms/section.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QListWidget>
#include <QMenu>
#include <QPushButton>

namespace facefactor {

DatasetListForm::DatasetListForm(Document& document) : document_(document), list_(new QListWidget) {
    list_->setObjectName("other datasets");
    list_->setAccessibleName(tr("Datasets besides the open one"));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* add = new QPushButton(tr("Add a dataset"));
    add->setObjectName("add dataset");
    add->setToolTip(tr("Every method also runs on these datasets, and is ranked over all of them"));
    auto* menu = new QMenu(add);
    add->setMenu(menu);
    menu->addAction(tr("From a directory…"), this, [this] { addPath(askDirectoryToOpen(this, tr("Add a dataset"))); })
        ->setObjectName("add dataset directory");
    menu->addAction(tr("From a file…"), this, [this] { addPath(askDatasetFileToOpen(this, tr("Add a dataset"))); })
        ->setObjectName("add dataset file");
    OpenDataset* openDataset = &document.data();
    QAction* keepOpen = menu->addAction(tr("The open one, with its options and edits"), this, [this, openDataset] {
        addDataset({openDataset->source().source, openDataset->edits()});
    });
    keepOpen->setObjectName("add open dataset");
    keepOpen->setStatusTip(tr("Keeps this dataset in the experiment when you open the next"));
    connect(menu, &QMenu::aboutToShow, this, [=] { keepOpen->setEnabled(openDataset->dataset() != nullptr); });

    auto* remove = new QPushButton(tr("Remove"));
    remove->setObjectName("remove dataset");
    remove->setAccessibleName(tr("Remove the dataset"));
    remove->hide();
    connect(list_, &QListWidget::currentRowChanged, this, [remove](int row) { remove->setVisible(row >= 0); });
    connect(remove, &QPushButton::clicked, this, [this] {
        auto datasets = document_.experiment().otherDatasets();
        datasets.erase(datasets.begin() + list_->currentRow());
        document_.experiment().setOtherDatasets(std::move(datasets));
    });

    QLabel* progress = makeHintLabel();
    progress->hide();
    const Job* planning = &document.experiment().planningJob();
    connect(planning, &Job::progressChanged, this, [=, this](const QString& activity, double fraction) {
        progress->setText(tr("%1: %2%").arg(activity).arg(qRound(100 * fraction)));
        progress->setVisible(list_->count() > 0 && !activity.isEmpty());
    });
    connect(planning, &Job::runningChanged, progress, &QWidget::hide);
    makeCompactColumn(this, {list_, progress})->addLayout(makeRowLayout(nullptr, Stretched{add}, remove));
    connect(&document.experiment(), &OpenExperiment::otherDatasetsChanged, this, &DatasetListForm::showDatasets);
    showDatasets();
}

void DatasetListForm::addDataset(ExperimentDataset entry) {
    auto datasets = document_.experiment().otherDatasets();
    datasets.push_back(std::move(entry));
    document_.experiment().setOtherDatasets(std::move(datasets));
}

void DatasetListForm::addPath(const QString& path) {
    if (!path.isEmpty())
        addDataset({DatasetSource{toPath(path)}});
}

void DatasetListForm::showDatasets() {
    constexpr int maxVisibleRowCount = 6;
    list_->setCurrentRow(-1);
    list_->clear();
    for (const auto& [source, edits, name] : document_.experiment().otherDatasets()) {
        const QString title = !name.empty()         ? toQString(name)
                              : source.path.empty() ? QString(demoPath)
                                                    : fromPath(source.path.filename());
        auto* item = new QListWidgetItem(
            edits.empty() ? tr("Also on %1").arg(title) : tr("Also on %1, edited").arg(title), list_);
        item->setToolTip(makePlainToolTip(fromPath(source.path)));
    }
    list_->setCurrentRow(list_->count() - 1);
    list_->setVisible(list_->count() > 0);
    list_->setFixedHeight(std::min(list_->count(), maxVisibleRowCount) * std::max(list_->sizeHintForRow(0), 0) + 6);
}

} // namespace facefactor
