#include "ui/pages/tuning/tuning_page.h"

#include "core/data/image_operations.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/io/files/qt_text.h"
#include "core/pipeline/pipeline.h"
#include "core/report/inspection/run_description.h"
#include "ui/document/document.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QStandardItemModel>

#include <algorithm>

namespace facefactor {
namespace {

/// One gallery face, with its augmented copies, preprocessed form and reconstruction.
std::vector<CaptionedImage> renderPipelineStages(const Run& run) {
    const Model& model = *run.model;
    const PipelineSpec& pipeline = model.pipeline.getSpec();
    const Preprocessor chain = model.pipeline.getPreprocessor();
    const auto known = std::ranges::find_if(model.gallery.getImages(),
                                            [](const GalleryImage& image) { return image.thumbnail.size() > 0; });
    if (known == model.gallery.getImages().end())
        return {};
    const Image face = resizeImage(known->thumbnail.cast<float>() / 255, chain.getFaceSize());
    std::vector<CaptionedImage> images{{toQImage(toBytes(face)), TuningPage::tr("A training face")}};
    if (pipeline.augmentation.hasMirror())
        images.push_back({toQImage(toBytes(face.rowwise().reverse())), TuningPage::tr("Mirrored")});
    if (pipeline.augmentation.hasShift())
        images.push_back(
            {toQImage(toBytes(shiftImage(face, static_cast<int>(face.cols() / 20), 0))), TuningPage::tr("Shifted")});
    for (const CorruptionSpec& noise : pipeline.augmentation.getNoises())
        images.push_back({toQImage(toBytes(applyCorruption(face, noise, Random(1)))), TuningPage::tr("With noise")});
    const std::vector<Step>& steps = pipeline.descriptor.empty() ? pipeline.steps : pipeline.descriptor;
    images.push_back({makeNormalizedImage(applySteps(steps, face)), TuningPage::tr("What is compared")});
    if (model.gallery.getState().coder)
        images.push_back(
            {makeNormalizedImage(
                 detectOcclusion(model.gallery.getState().coder->detector, chain.transform(face)).reconstruction),
             TuningPage::tr("As the bases expect it")});
    return images;
}

} // namespace

TuningPage::TuningPage(Document& document)
    : document_(document), heading_(makeHeadingLabel({}, 1.25)), choice_(makePlainLabel()),
      images_(new ImageGrid(tr("What it does with a face"))), explanation_(makeHintLabel()), options_(new QLineEdit),
      trials_(new QStandardItemModel(this)),
      table_(makeRowTable(trials_, tr("Pipelines that were tried"), fontMetrics().height() + 7)) {
    explanation_->setObjectName("search summary");
    options_->setObjectName("chosen options");
    options_->setReadOnly(true);
    options_->setAccessibleName(tr("The chosen pipeline as command-line options"));
    options_->setToolTip(options_->accessibleName());
    auto* copy = new QPushButton(tr("Copy"));
    copy->setObjectName("copy options");
    copy->setToolTip(tr("Copy these options. With them, facefactor-cli trains the same pipeline without searching."));
    connect(copy, &QPushButton::clicked, this, [this] { QGuiApplication::clipboard()->setText(options_->text()); });

    trials_->setHorizontalHeaderLabels({{}, tr("Right"), tr("Faces compared by"), tr("Extra copies"), tr("Steps")});
    trials_->horizontalHeaderItem(1)->setToolTip(
        tr("Of training images that were left out in turn. The choice also counts near misses."));
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->setWordWrap(false);
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);

    auto* showCommand = new QPushButton(tr("Show the command"));
    showCommand->setObjectName("show command");
    showCommand->setCheckable(true);
    choice_->setObjectName("choice");
    images_->setMaximumHeight(150);
    auto* command = makeRowLayout(nullptr, showCommand, Stretched{options_, 100}, copy, Spacer{1});
    makeColumnLayout(content(), heading_, choice_, Stretched{images_, 2}, explanation_, Stretched{table_, 3}, Spacer{},
                     command);
    for (QWidget* part : std::initializer_list<QWidget*>{options_, copy}) {
        part->hide();
        connect(showCommand, &QPushButton::toggled, part, &QWidget::setVisible);
    }

    connect(&document.runs(), &RunStore::currentChanged, this, &TuningPage::refresh);
    connect(&document.trainer().job(), &Job::runningChanged, this, &TuningPage::refresh);
    refresh();
}

QString TuningPage::explainEmptyState() const {
    if (document_.trainer().isSearching())
        return tr("Trying pipelines on the training images…");
    if (run_ && run_->model->record.search)
        return {};
    return tr("Press Find best to have preprocessing, augmentation and method chosen for you. What was tried is then "
              "listed here.");
}

QString TuningPage::explanation() const {
    QStringList sentences{toQString(run_->model->record.search.value().summary)};
    if (run_->splits.size() > 1)
        sentences << tr("Each split makes its own choice; this is the first split's.");
    if (run_->protocol.testNoise && Augmentation(run_->pipeline.augment).getNoises().empty())
        sentences << tr("The search did not know of the test noise: choose it under Augmentation too.");
    return sentences.join(' ');
}

void TuningPage::refresh() {
    run_ = document_.runs().current();
    setEmptyMessage(explainEmptyState());
    trials_->setRowCount(0);
    if (!emptyMessage().isEmpty())
        return;
    const QString accuracy = toQString(formatRunAccuracy(*run_));
    heading_->setText(accuracy.isEmpty() ? tr("The best pipeline found")
                                         : tr("%1 right on test images that the search never saw").arg(accuracy));
    choice_->setText(toQString(describePipeline(run_->model->pipeline.getSpec())));
    renderJob_.start([run = run_](Monitor&) { return renderPipelineStages(*run); },
                     [this](std::vector<CaptionedImage> images) { images_->setImages(std::move(images)); });
    explanation_->setText(explanation());
    options_->setText(toQString(formatCommandOptions(run_->model->pipeline.getConfig())));
    options_->setCursorPosition(0);
    listTrials();
}

void TuningPage::listTrials() {
    constexpr int columnGap = 18;
    const Model& model = *run_->model;
    std::vector<Trial> ranked = model.record.search.value().trials;
    std::ranges::stable_sort(ranked, {}, [&](const Trial& trial) {
        return std::tuple(trial.pipeline != model.pipeline.getConfig(), -trial.accuracy, trial.marginLoss);
    });
    for (const auto& [pipeline, accuracy, loss] : ranked) {
        const bool isSelected = pipeline == model.pipeline.getConfig();
        const PipelineSpec resolved = parsePipeline(pipeline);
        const std::vector<Step>& steps = resolved.descriptor.empty() ? resolved.steps : resolved.descriptor;
        const std::string detail = describeSteps(steps);
        QStringList notes;
        if (resolved.isRobust)
            notes << tr("with the check for covers");
        else if (resolved.method->id != "none")
            notes << tr("through %1").arg(toQString(resolved.method->title));
        if (const auto ridge = pipeline.settings.find(setting::ridge.key);
            ridge != pipeline.settings.end() && ridge->second != autoValue)
            notes << tr("with a ridge of %1").arg(toQString(ridge->second));
        QFont rowFont = font();
        rowFont.setBold(isSelected);
        QList<QStandardItem*> row;
        for (const QString& text :
             {isSelected ? tr("Chosen") : QString(), QString::number(100 * accuracy, 'f', 1) + '%',
              (QStringList(toQString(describeFeatures(steps))) + notes).join(", "),
              toQString(describeAugmentation(resolved.augmentation)), toQString(detail)}) {
            row << new QStandardItem(text);
            row.back()->setFont(rowFont);
        }
        row.back()->setToolTip(makePlainToolTip(toQString(detail)));
        trials_->appendRow(row);
    }
    table_->setVisible(!ranked.empty());
    table_->resizeColumnsToContents();
    for (int column = 0; column < trials_->columnCount(); ++column)
        table_->setColumnWidth(column, table_->columnWidth(column) + columnGap);
}

} // namespace facefactor
