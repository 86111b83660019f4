#include "ui/pages/recognition/model_bar.h"

#include "core/io/files/qt_text.h"
#include "core/vision/embedding_model.h"
#include "ui/document/document.h"
#include "ui/forms/parameter_form.h"
#include "ui/models/summaries.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/primary_button.h"

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include <ranges>
#include <set>

namespace facefactor {
namespace {

/// Lists failures to enroll: people with no readable file that contains a detected face.
QString describeUnenrolledPeople(const Run& run) {
    constexpr std::size_t maxNamedCount = 8;
    if (!run.dataset || run.protocol.split.type != SplitType::TrainOnAll || run.model->gallery.getPeople().empty())
        return {};
    std::set<std::string> missing;
    for (const int sample : listIncludedSamples(*run.dataset))
        missing.insert(getPersonName(*run.dataset, sample));
    for (const SkippedFile& file : run.dataset->skipped)
        missing.insert(std::filesystem::path(file.path).parent_path().filename().string());
    missing.erase("");
    for (const std::string& person : run.model->gallery.getPeople())
        missing.erase(person);
    if (missing.empty())
        return {};
    return ModelBar::tr("Not learned, for lack of a readable photo with a face: %1%2")
        .arg(toQString(joinText(std::ranges::to<Strings>(missing | std::views::take(maxNamedCount)), ", ")),
             missing.size() > maxNamedCount ? "…" : ".");
}

} // namespace

ModelBar::ModelBar(Document& document)
    : document_(document), model_(makePanelComboBox("model in use", tr("Model in use"))), summary_(makeHintLabel()),
      unenrolled_(new ErrorLabel), train_(makePrimaryButton("learn people")),
      retrain_(new QPushButton(tr("Learn anew"))), save_(new QPushButton(tr("Save the model…"))) {
    model_->setMinimumContentsLength(24);
    model_->setPlaceholderText(tr("None yet"));
    summary_->setObjectName("model summary");
    train_->setMinimumSize(150, 30);
    train_->setToolTip(tr("Makes a model from every image of the open dataset, in the way that suits them best"));
    auto* open = new QPushButton(tr("Open a model…"));
    retrain_->setToolTip(tr("Makes another model from the open dataset alone, without those whom you enrolled"));
    unenrolled_->setObjectName("unlearned people");
    makeColumnLayout(this,
                     makeRowLayout(nullptr, makeHeadingLabel(tr("Model")), model_, train_, Stretched{summary_},
                                   retrain_, open, save_),
                     unenrolled_)
        ->setContentsMargins(9, 9, 9, 0);

    RunStore& runs = document.runs();
    connect(model_, &QComboBox::activated, &runs, &RunStore::setCurrentRow);
    connect(open, &QPushButton::clicked, this, &ModelBar::openRequested);
    connect(save_, &QPushButton::clicked, this, &ModelBar::saveRequested);
    connect(train_, &QPushButton::clicked, this, [this] {
        document_.trainer().train({document_.data().dataset(), nullptr, {autoValue}, {{SplitType::TrainOnAll}}});
    });
    connect(retrain_, &QPushButton::clicked, train_, &QPushButton::click);
    connect(&runs, &RunStore::currentChanged, this, &ModelBar::refresh);
    connect(&runs, &RunStore::entryChanged, this, &ModelBar::refresh);
    connect(&document.data(), &OpenDataset::changed, this, &ModelBar::refresh);
    connect(&document.trainer().job(), &Job::runningChanged, this, &ModelBar::refresh);
    refresh();
}

void ModelBar::refresh() {
    const RunStore& runs = document_.runs();
    model_->clear();
    for (const RunEntry& entry : runs.entries())
        model_->addItem(entry.title());
    model_->setCurrentIndex(runs.currentRow());
    const auto run = runs.current();
    summary_->setText(
        run ? tr("%1 from %2. %3")
                  .arg(toQString(formatCount(std::ssize(run->model->gallery.getPeople()), "person", "people")),
                       toQString(run->model->record.datasetName), describeExpectedTpir(*run))
            : QString());
    save_->setEnabled(run != nullptr);
    const auto& dataset = document_.data().dataset();
    const bool isTrained =
        run && run->dataset == dataset && run->model->record.search &&
        run->protocol.split.type == SplitType::TrainOnAll &&
        (run->model->pipeline.getExtractor().getTraits().isPretrained || !getDefaultEmbeddingModel().isInstalled());
    const bool canTrain = dataset && !dataset->people.empty() && !isTrained;
    // An edited or reopened model of this dataset is probably still in use, so retraining is a secondary action.
    const bool isReusable = canTrain && run && !run->dataset && run->model->record.datasetName == dataset->name;
    train_->setVisible(canTrain && !isReusable);
    retrain_->setVisible(isReusable);
    unenrolled_->setError(run ? describeUnenrolledPeople(*run) : QString());
    train_->setEnabled(!document_.trainer().isTraining());
    train_->setText(dataset
                        ? tr("Learn %1").arg(toQString(formatCount(std::ssize(dataset->people), "person", "people")))
                        : QString());
}

} // namespace facefactor
