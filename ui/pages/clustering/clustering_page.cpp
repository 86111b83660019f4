#include "ui/pages/clustering/clustering_page.h"

#include "core/base/try_invoke.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/experiment/clustering/clustering_strategy.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/record_tables.h"
#include "ui/document/document.h"
#include "ui/forms/parameter_form.h"
#include "ui/pages/clustering/cluster_cards.h"
#include "ui/pages/clustering/cluster_view.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/message_bar.h"
#include "ui/widgets/primary_button.h"
#include "ui/widgets/table_export_button.h"

#include <QComboBox>
#include <QMessageBox>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>

namespace facefactor {
namespace {

constexpr const char* sidePanelId = "side panel";

QString formatClusteringMetrics(const ClusteringMetrics& metrics) {
    return ClusteringPage::tr("accuracy %1%, NMI %2%, ARI %3%")
        .arg(100 * metrics.accuracy, 0, 'f', 1)
        .arg(100 * metrics.nmi, 0, 'f', 1)
        .arg(100 * metrics.ari, 0, 'f', 1);
}

QString summarizeClusters(const ClusteringState& found) {
    const QString groups = toQString(
        formatCount(std::ranges::count_if(listClusterMembers(found.result.labels), std::not_fn(&Indices::empty)),
                    "group", "groups"));
    QStringList sentences{found.title.isEmpty() ? groups + '.'
                                                : ClusteringPage::tr("%1 by %2.").arg(groups, found.title)};
    if (found.metrics)
        sentences << ClusteringPage::tr("Against the labels: %1.").arg(formatClusteringMetrics(*found.metrics));
    if (found.baselineMetrics)
        sentences << ClusteringPage::tr("Plain k-means after the same steps: %1.")
                         .arg(formatClusteringMetrics(*found.baselineMetrics));
    if (const Settings& resolved = found.result.resolvedSettings; !resolved.empty())
        sentences << ClusteringPage::tr("Auto became %1.").arg(toQString(describeResolvedSettings({resolved})));
    for (const auto& note : found.result.warnings)
        sentences << toQString(note);
    return sentences.join(' ');
}

} // namespace

ClusteringPage::ClusteringPage(Document& document, std::function<PipelineConfig()> getPanelConfig)
    : document_(document), getPanelConfig_(std::move(getPanelConfig)), method_(new QComboBox), count_(new QSpinBox),
      find_(makePrimaryButton("find groups")), errorLabel_(new ErrorLabel), summary_(makePlainLabel()),
      cards_(new ClusterCards(document)), view_(new ClusterView("groups")), hint_(makeHintLabel()),
      editors_(makeEditors()) {
    method_->setObjectName("grouping method");
    method_->setAccessibleName(tr("Method that finds the groups"));
    addChoice(
        *method_, autoValue, tr("Automatic").toStdString(),
        tr("Finds the number of people too. On photos it uses the face network, if that is installed.").toStdString());
    addChoice(*method_, sidePanelId, tr("As it is set up for Train").toStdString());
    for (const Method& method : getMethods()) {
        if (canCluster(method) && method.canTransform())
            addChoice(*method_, method.id, method.title, method.summary);
    }
    count_->setObjectName("number of groups");
    count_->setAccessibleName(tr("Number of groups"));
    count_->setToolTip(tr("Only the automatic method can do without the number"));
    count_->setRange(0, maxClusterCount);
    count_->setSpecialValueText(tr("Unknown"));
    find_->setText(tr("Find groups"));
    find_->setMinimumSize(130, 30);
    errorLabel_->setObjectName("grouping problem");
    summary_->setObjectName("grouping summary");
    summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* controls =
        makeRowLayout(nullptr, new QLabel(tr("Method")), method_, new QLabel(tr("Groups")), count_, find_, Spacer{1});
    makeColumnLayout(content(), controls, errorLabel_, summary_, editors_,
                     Stretched{makeRowLayout(nullptr, cards_, Stretched{view_}), 1000}, Spacer{1}, hint_);

    ClusteringController& finder = document.clustering();
    connect(find_, &QPushButton::clicked, this, &ClusteringPage::findClusters);
    connect(method_, &QComboBox::currentIndexChanged, this, [this] {
        if (const auto& dataset = document_.data().dataset(); dataset && count_->value() == 0)
            count_->setValue(static_cast<int>(dataset->people.size()));
    });
    connect(view_, &ClusterView::sampleActivated, this, [this, &finder](int sample) {
        emit sampleActivated(document_.data().dataset().get(), finder.getPhotoSample(sample));
    });
    connect(cards_, &ClusterCards::clusterSelected, view_, &ClusterView::selectSample);
    connect(cards_, &ClusterCards::errorChanged, errorLabel_, &ErrorLabel::setError);
    connect(&finder, &ClusteringController::changed, this, &ClusteringPage::showClusters);
    connect(&finder.job(), &Job::runningChanged, find_, &QWidget::setDisabled);
    connect(&finder.job(), &Job::failed, errorLabel_, &ErrorLabel::setError);
    connect(&document.data(), &OpenDataset::replaced, this, &ClusteringPage::showDataset);
    showDataset();
    showClusters();
}

QWidget* ClusteringPage::makeEditors() {
    ClusteringController& finder = document_.clustering();
    auto* editors = new QWidget;
    auto* row = makeRowLayout(editors);
    row->setContentsMargins({});
    const auto addButton = [&](const char* name, const QString& text, const QString& toolTip,
                               std::size_t minSelectionCount, const std::function<void()>& operation) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(toolTip);
        row->addWidget(button);
        const auto updateEnabled = [this, button, minSelectionCount] {
            button->setEnabled(view_->selectedSamples().size() >= minSelectionCount);
        };
        connect(button, &QPushButton::clicked, this, operation);
        connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, button, updateEnabled);
        connect(view_->model(), &QAbstractItemModel::modelReset, button, updateEnabled, Qt::QueuedConnection);
    };
    addButton("name group", tr("Name"), tr("Type a name on the card of the selected face's group"), 1, [this] {
        if (const Indices samples = view_->selectedSamples(); !samples.empty())
            cards_->editName(samples.front());
    });
    addButton("merge groups", tr("Merge"), tr("Join the groups of the selected faces"), 2,
              [this, &finder] { finder.mergeClusters(view_->selectedSamples()); });
    addButton("split group", tr("Split off"), tr("Make a new group of the selected faces"), 1, [this, &finder] {
        finder.splitCluster(view_->selectedSamples());
        view_->scrollToBottom();
    });
    row->addStretch();
    addButton("use groups", tr("Use all groups as people"),
              tr("Named groups are the dataset's people already. This labels the others too, by their numbers."), 0,
              [&finder] { finder.applyAsLabels(); });
    row->addWidget(makeTableExportButton(tr("Export the list…"), "groups", document_.getSaveQueue(), [this, &finder] {
        const DatasetSource& opened = document_.data().source().source;
        return [dataset = finder.state().dataset, source = opened.options.imageDirectory.value_or(opened.path),
                people = finder.clusterNames(), otherFaceSamples = finder.state().result.otherFaceSamples] {
            return makeClusterTable(*dataset, source, people, otherFaceSamples);
        };
    }));
    return editors;
}

PipelineConfig ClusteringPage::selectedConfig() const {
    if (getSelectedId(*method_) != sidePanelId)
        return {.method = getSelectedId(*method_), .network = document_.getNetwork().getSpec().id};
    PipelineConfig typed = getPanelConfig_();
    typed.augment.clear();
    return typed;
}

void ClusteringPage::findClusters() {
    if (document_.clustering().state().isEdited &&
        QMessageBox::question(this, tr("Find the groups again?"),
                              tr("Your merges and splits will be lost. The names that you gave stay."),
                              QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Cancel) != QMessageBox::Discard)
        return;
    const auto pipeline = tryInvoke([this] { return selectedConfig(); });
    errorLabel_->setError(pipeline ? "" : pipeline.error().what());
    if (pipeline)
        document_.clustering().startClustering(*pipeline,
                                               count_->value() > 0 ? std::optional(count_->value()) : std::nullopt);
}

void ClusteringPage::showDataset() {
    const auto& dataset = document_.data().dataset();
    setEmptyMessage(dataset ? QString() : tr("Open a folder of photos to sort them by person. They need no labels."),
                    ActionVisibility::Shown);
    const std::string id = getSelectedId(*method_);
    const bool needsCount = id == sidePanelId || !getClusteringStrategy(findMethod(id)).estimatesClusterCount();
    count_->setValue(dataset && needsCount ? static_cast<int>(dataset->people.size()) : 0);
    errorLabel_->setError({});
}

void ClusteringPage::showClusters() {
    const ClusteringState& found = document_.clustering().state();
    view_->setClusters(found.dataset, found.result);
    editors_->setVisible(found.dataset != nullptr);
    cards_->setVisible(found.dataset != nullptr);
    view_->setVisible(found.dataset != nullptr);
    summary_->setText(found.dataset ? summarizeClusters(found)
                                    : tr("Press Find groups to sort the open images by person. It needs no labels; any "
                                         "that they have only score the result."));
    hint_->setText(
        found.metrics
            ? tr("A framed face has another label than most of its group. Double-click a face to "
                 "see it in the dataset.")
            : tr("Click a card to name its group. Select faces with Ctrl or Shift to merge or split. Your photos "
                 "are never moved or changed. Once groups have names, Who is it? can learn them."));
    hint_->setVisible(found.dataset != nullptr);
}

} // namespace facefactor
