#include "ui/pages/dataset/dataset_page.h"

#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/models/skipped_files_model.h"
#include "ui/pages/dataset/cleaning_menu.h"
#include "ui/pages/dataset/images_tab.h"
#include "ui/pages/dataset/map_tab.h"
#include "ui/pages/dataset/people_tab.h"
#include "ui/pages/dataset/read_options_bar.h"
#include "ui/pages/dataset/sample_inspector.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QMessageBox>
#include <QPushButton>
#include <QStackedLayout>
#include <QTabWidget>
#include <QTreeView>

namespace facefactor {

DatasetPage::DatasetPage(Document& document)
    : data_(document.data()), viewModel_(new DatasetViewModel(document.data(), this)),
      states_(new QStackedLayout(this)), title_(makeHeadingLabel({}, 1.25)), counts_(makeHintLabel()),
      duplicates_(new QPushButton), suspectLabels_(new QPushButton), readOptions_(new ReadOptionsBar),
      tabs_(new QTabWidget), images_(new ImagesTab(*viewModel_)), map_(new MapTab(*viewModel_)) {
    addTabs();
    auto* inspector = new SampleInspector(*viewModel_);
    auto* body = makeRowLayout(nullptr, Stretched{tabs_}, inspector);
    auto* content = new QWidget;
    makeColumnLayout(content, makeHeading(document), Stretched{body});

    QLabel* empty = makeHintLabel(tr("Open a dataset, or drop a folder, archive, list or MATLAB file on the window."));
    empty->setAlignment(Qt::AlignCenter);
    states_->addWidget(empty);
    states_->addWidget(content);

    connect(inspector, &SampleInspector::comparisonRequested, this, &DatasetPage::revealSamples);
    connect(readOptions_, &ReadOptionsBar::optionsChanged, &document.data(), &OpenDataset::reload);
    connect(viewModel_, &DatasetViewModel::opened, this, &DatasetPage::showHeading);
    connect(viewModel_, &DatasetViewModel::annotationsChanged, this, &DatasetPage::showFlagCounts);
    connect(viewModel_, &DatasetViewModel::analysisFailed, counts_, &QLabel::setText);
    connect(viewModel_, &DatasetViewModel::edited, this, &DatasetPage::showHeading);
    connect(&data_, &OpenDataset::testSetReplaced, this, &DatasetPage::showHeading);
    connect(&data_, &OpenDataset::firstSamplesRead, this, [this] { tabs_->setCurrentWidget(images_); });
    connect(&data_, &OpenDataset::replaced, this, [this] {
        if (const auto& loaded = data_.source().loaded)
            readOptions_->setLoaded(*loaded);
    });
    connect(&document.runs(), &RunStore::currentChanged, this, [this, &runs = document.runs()] {
        const auto run = runs.current();
        const bool isOfData = run && data_.isBaseOf(run->dataset.get());
        viewModel_->setRun(isOfData ? run : nullptr);
        map_->setModel(isOfData && run->model->pipeline.canTransform() ? run->model : nullptr);
    });
}

DatasetPage::~DatasetPage() {
    // An editor emits editingFinished on losing focus, which must happen before any member is destroyed.
    if (QWidget* focused = focusWidget())
        focused->clearFocus();
    // The widgets refer to the view model, which as the first child would be destroyed before them.
    delete states_->widget(1);
}

QLayout* DatasetPage::makeHeading(Document& document) {
    title_->setObjectName("datasetTitle");
    title_->setWordWrap(false);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    counts_->setObjectName("datasetCounts");
    duplicates_->setObjectName("showDuplicates");
    duplicates_->setToolTip(tr("Show the images that have a duplicate."));
    suspectLabels_->setObjectName("showDoubtful");
    suspectLabels_->setToolTip(tr("Show the images that look more like another person than their own."));
    auto* flagged = new QHBoxLayout;
    for (const auto& [button, filter] :
         {std::pair(duplicates_, SampleFilter::Duplicate), std::pair(suspectLabels_, SampleFilter::SuspectLabel)}) {
        flagged->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, shown = filter] {
            tabs_->setCurrentWidget(images_);
            images_->showOnly(shown);
        });
    }
    flagged->addWidget(makeCleaningButton(document));
    auto* corner = new QWidget;
    flagged->setContentsMargins(0, 0, 0, 2);
    corner->setLayout(flagged);
    tabs_->setCornerWidget(corner);

    auto* names = makeColumnLayout(nullptr, title_, counts_);
    names->setSpacing(1);
    auto* heading = makeRowLayout(nullptr, Stretched{names}, readOptions_);
    return heading;
}

QPushButton* DatasetPage::makeCleaningButton(Document& document) {
    auto* button = new QPushButton(tr("Clean"));
    button->setObjectName("cleanDataset");
    button->setToolTip(tr("Remove duplicates, crop all images, or export the cleaned dataset."));
    auto* menu = new CleaningMenu(document, button);
    button->setMenu(menu);
    connect(menu, &CleaningMenu::conflictsFound, this, [this](const Indices& samples) {
        revealSamples(samples);
        auto* note =
            new QMessageBox(QMessageBox::Warning, tr("Check these labels"),
                            tr("In %1, the duplicates had different people. The images that remain are selected.")
                                .arg(toQString(formatCount(std::ssize(samples), "group", "groups"))),
                            QMessageBox::Ok, this);
        note->setAttribute(Qt::WA_DeleteOnClose);
        note->open();
    });
    return button;
}

void DatasetPage::addTabs() {
    auto* people = new PeopleTab(*viewModel_);
    auto* skipped = new QTreeView;
    skipped->setObjectName("skippedFiles");
    skipped->setAccessibleName(tr("Skipped files"));
    skipped->setModel(new SkippedFilesModel(*viewModel_, skipped));
    skipped->setRootIsDecorated(false);
    skipped->setUniformRowHeights(true);
    skipped->setAlternatingRowColors(true);
    skipped->setTextElideMode(Qt::ElideMiddle);
    skipped->setColumnWidth(0, 260);

    tabs_->setObjectName("datasetTabs");
    tabs_->addTab(images_, tr("Images"));
    tabs_->addTab(people, tr("Summary"));
    tabs_->addTab(map_, tr("Map"));
    skippedTab_ = tabs_->addTab(skipped, {});
    connect(people, &PeopleTab::personSelected, this, &DatasetPage::revealSamples);
    connect(map_, &MapTab::samplesActivated, this, &DatasetPage::revealSamples);
}

void DatasetPage::setSettings(const PipelineConfig& pipeline, const Protocol& protocol) {
    viewModel_->setSettings(pipeline, protocol);
}

void DatasetPage::showSample(int sample) {
    if (sample >= 0 && sample < std::ssize(viewModel_->dataset()->samples))
        revealSamples({sample});
}

void DatasetPage::showValue(const std::string& attribute, const std::string& value) {
    tabs_->setCurrentWidget(images_);
    images_->showOnly(attribute, value);
}

void DatasetPage::revealSamples(const Indices& samples) {
    tabs_->setCurrentWidget(images_);
    images_->revealSamples(samples);
}

void DatasetPage::showHeading() {
    const Dataset& dataset = *viewModel_->dataset();
    const bool isComplete = viewModel_->isComplete();
    states_->setCurrentIndex(dataset.samples.empty() ? 0 : 1);
    readOptions_->setVisible(isComplete);
    title_->setText(isComplete ? toQString(dataset.name) : tr("Loading…"));

    QStringList counts{toQString(formatCount(std::ssize(dataset.samples), "image", "images")),
                       dataset.people.empty() ? tr("no labels")
                                              : toQString(formatCount(std::ssize(dataset.people), "person", "people"))};
    if (const auto excluded = std::ranges::count(dataset.samples, true, &Sample::isExcluded); excluded > 0)
        counts << tr("%L1 excluded").arg(excluded);
    if (data_.source().source.options.crop)
        counts << tr("cropped");
    if (const auto testSet = data_.testSet())
        counts << tr("test set %1: %2")
                      .arg(toQString(testSet->name),
                           toQString(formatCount(std::ssize(testSet->samples), "image", "images")));
    if (dataset.isSynthetic)
        counts << tr("drawn by the program, not real people");
    counts_->setText(isComplete ? counts.join(QStringLiteral(" · ")) : tr("These are the first images."));

    tabs_->setTabText(skippedTab_, tr("Skipped (%L1)").arg(dataset.skipped.size()));
    tabs_->setTabVisible(skippedTab_, !dataset.skipped.empty());
    showFlagCounts();
}

void DatasetPage::showFlagCounts() {
    int duplicateCount = 0;
    int suspectLabelCount = 0;
    for (int sample = 0; sample < std::ssize(viewModel_->dataset()->samples); ++sample) {
        duplicateCount += viewModel_->flags(sample).duplicate ? 1 : 0;
        suspectLabelCount += viewModel_->flags(sample).conflictingNeighbor ? 1 : 0;
    }
    duplicates_->setText(tr("%L1 duplicates").arg(duplicateCount));
    duplicates_->setVisible(duplicateCount > 0);
    suspectLabels_->setText(tr("%L1 perhaps mislabelled").arg(suspectLabelCount));
    suspectLabels_->setVisible(suspectLabelCount > 0);
}

} // namespace facefactor
