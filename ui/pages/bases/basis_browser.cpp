#include "ui/pages/bases/basis_browser.h"

#include "ui/pages/bases/basis_detail.h"
#include "ui/pages/bases/basis_pane.h"
#include "ui/pages/bases/step_player.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QSlider>
#include <QStandardItemModel>
#include <QToolButton>

namespace facefactor {

BasisBrowser::BasisBrowser()
    : order_(new QComboBox), comparison_(new QComboBox), zoom_(new QSlider(Qt::Horizontal)), fit_(new QToolButton),
      main_(new BasisPane(tr("Bases"))), other_(new BasisPane(tr("Bases of the compared run"))),
      detail_(new BasisDetail), player_(new StepPlayer(tr("Moment of training"), tr("Play through training"))) {
    auto* panes = makeRowLayout(nullptr, Stretched{main_}, Stretched{other_}, detail_);
    panes->setSpacing(12);
    makeColumnLayout(this, makeControls(), Stretched{panes}, player_);

    connectPane(main_, other_);
    connectPane(other_, main_);
    connect(main_, &BasisPane::changed, this, &BasisBrowser::alignPanes);
    connect(order_, &QComboBox::currentIndexChanged, this, [this](int index) {
        for (BasisPane* pane : {main_, other_})
            pane->setOrder(static_cast<BasisOrder>(index));
    });
    connect(comparison_, &QComboBox::currentIndexChanged, this, &BasisBrowser::showComparison);
    connect(zoom_, &QSlider::valueChanged, this, [this](int width) {
        for (BasisPane* pane : {main_, other_})
            pane->setTileWidth(width);
    });
    connect(zoom_, &QSlider::actionTriggered, this, [this] { fit_->setChecked(false); });
    connect(fit_, &QToolButton::toggled, this, &BasisBrowser::fitTiles);
    connect(player_, &StepPlayer::moved, this, &BasisBrowser::showSnapshot);
}

QLayout* BasisBrowser::makeControls() {
    const auto addOrder = [this](const QString& name, const QString& meaning) {
        order_->addItem(name);
        order_->setItemData(order_->count() - 1, makePlainToolTip(meaning), Qt::ToolTipRole);
    };
    // In the order of BasisOrder.
    addOrder(tr("As learned"), tr("The method's own order."));
    addOrder(tr("Energy"), tr("How much the basis adds to the training faces."));
    addOrder(tr("Sparseness"), tr("How few pixels the basis covers."));
    addOrder(tr("Separation of people"), tr("How much more its use differs between people than within one person."));
    comparison_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    comparison_->setMinimumContentsLength(16);
    zoom_->setRange(BasisPane::minTileWidth, BasisPane::maxTileWidth);
    zoom_->setSingleStep(8);
    zoom_->setPageStep(32);
    zoom_->setMaximumWidth(140);
    fit_->setText(tr("Fit"));
    fit_->setAccessibleName(tr("Fit the bases to the window"));
    fit_->setToolTip(fit_->accessibleName());
    fit_->setCheckable(true);
    fit_->setChecked(true);

    auto* row = new QHBoxLayout;
    const auto addControl = [row](const QString& name, QWidget* control, const QString& toolTip) {
        QLabel* label = makePlainLabel(name);
        label->setWordWrap(false);
        label->setBuddy(control);
        control->setAccessibleName(name);
        control->setToolTip(toolTip);
        row->addWidget(label);
        row->addWidget(control);
    };
    addControl(tr("Sort by"), order_, tr("The order comes from the finished model, highest first."));
    row->addSpacing(12);
    addControl(
        tr("Compare with"), comparison_,
        tr("Puts another run's bases beside these, each at the position of its match, with their correlation r."));
    row->addStretch();
    addControl(tr("Zoom"), zoom_, tr("Ctrl and the mouse wheel also zoom."));
    row->addWidget(fit_);
    return row;
}

void BasisBrowser::connectPane(BasisPane* pane, BasisPane* opposite) {
    connect(pane, &BasisPane::basisSelected, this, [this, opposite] {
        opposite->setSelectedBasis(-1);
        showDetail();
    });
    connect(pane, &BasisPane::changed, this, &BasisBrowser::updateControls);
    connect(pane, &BasisPane::resized, this, &BasisBrowser::fitTiles);
    connect(pane, &BasisPane::zoomRequested, this, [this](double notches) {
        fit_->setChecked(false);
        zoom_->setValue(qRound(zoom_->value() * std::pow(1.15, notches) + std::copysign(0.5, notches)));
    });
}

void BasisBrowser::showLive(const BasisSnapshot& snapshot) {
    matchingJob_.cancel();
    matching_ = {};
    main_->showLive(snapshot);
    other_->setSnapshotIndex(other_->lastSnapshotIndex());
    player_->reset(0);
    player_->setText(tr("Iteration %1").arg(snapshot.iteration));
}

void BasisBrowser::setRuns(const std::vector<RunEntry>& runs, int current) {
    const RunEntry shown = current < 0 ? RunEntry{} : runs[current];
    const QSignalBlocker blocker(comparison_);
    comparison_->clear();
    comparison_->addItem(tr("Nothing"));
    comparable_.assign(1, {});
    for (const RunEntry& entry : runs) {
        if (!shown.run || entry.run == shown.run)
            continue;
        comparable_.push_back(entry);
        comparison_->addItem(entry.title());
        if (entry.run == other_->entry().run)
            comparison_->setCurrentIndex(comparison_->count() - 1);
    }
    comparison_->setEnabled(comparison_->count() > 1);
    main_->setEntry(shown);
    showComparison();
}

void BasisBrowser::compareWithLatest() {
    comparison_->setCurrentIndex(comparison_->count() - 1);
}

const RunEntry& BasisBrowser::comparedEntry() const {
    return other_->entry();
}

void BasisBrowser::showComparison() {
    other_->setEntry(comparable_[comparison_->currentIndex()]);
    startMatching();
    other_->setVisible(other_->entry().run != nullptr);
    player_->reset(main_->lastSnapshotIndex() > 0 ? main_->lastSnapshotIndex() : other_->lastSnapshotIndex());
    showSnapshot();
}

void BasisBrowser::startMatching() {
    matchingJob_.cancel();
    matching_ = {};
    alignPanes();
    if (!main_->entry().run || !other_->entry().run)
        return;
    matchingJob_.start(
        [first = main_->entry().run->model, second = other_->entry().run->model](Monitor&) {
            const BasisImages& reference = first->pipeline.getFitResult().bases;
            const BasisImages& other = second->pipeline.getFitResult().bases;
            // Parts and signed components do not correspond, so those keep their own orders.
            const bool areComparable = first->pipeline.getInputSize() == second->pipeline.getInputSize() &&
                                       reference.isSigned == other.isSigned && reference.images.size() > 0 &&
                                       other.images.size() > 0;
            return areComparable ? matchBases(reference.images, other.images, reference.isSigned) : BasisMatching{};
        },
        [this](BasisMatching matching) {
            matching_ = std::move(matching);
            alignPanes();
        });
}

void BasisBrowser::alignPanes() {
    const Indices& order = main_->basisOrder();
    BasisMatching rows;
    // An early stage of training may have another number of bases.
    if (order.size() == matching_.indices.size()) {
        rows.correlations = matching_.correlations(order);
        for (const int basis : order)
            rows.indices.push_back(matching_.indices[basis]);
    }
    other_->setAlignment(std::move(rows));
}

void BasisBrowser::showSnapshot() {
    const int step = player_->step();
    const int last = player_->lastStep();
    QStringList iterations;
    for (BasisPane* pane : {main_, other_}) {
        // Histories differ in length, so both panes advance by the same fraction of their own.
        const int snapshotIndex = step == last ? pane->lastSnapshotIndex() : step * pane->lastSnapshotIndex() / last;
        pane->setSnapshotIndex(snapshotIndex);
        if (snapshotIndex < pane->lastSnapshotIndex())
            iterations << QString::number(pane->entry().history->at(snapshotIndex).iteration);
    }

    const RunEntry& entry = main_->entry();
    if (iterations.size() == 2)
        player_->setText(tr("Iterations %1 and %2").arg(iterations.front(), iterations.back()));
    else if (iterations.size() == 1)
        player_->setText(tr("Iteration %1").arg(iterations.front()));
    else if (last > 0)
        player_->setText(tr("End of training"));
    else if (entry.run && entry.run->splits.empty())
        player_->setText(tr("A model file holds only the finished bases"));
    else
        player_->setText(tr("This run has no training steps to show"));
}

void BasisBrowser::showDetail() {
    const BasisPane& pane = other_->selectedBasis() >= 0 ? *other_ : *main_;
    detail_->showSelectedBasis(pane);
    // With two grids, the placeholder is hidden to save space.
    detail_->setVisible(pane.selectedBasis() >= 0 || (main_->hasBases() && !other_->entry().run));
}

void BasisBrowser::updateControls() {
    const auto updateOrderItem = [this](BasisOrder order, const Vector BasisScores::* score) {
        const bool isKnown = (main_->scores().*score).size() + (other_->scores().*score).size() > 0;
        qobject_cast<QStandardItemModel*>(order_->model())->item(static_cast<int>(order))->setEnabled(isKnown);
    };
    updateOrderItem(BasisOrder::Energy, &BasisScores::energy);
    updateOrderItem(BasisOrder::Sparseness, &BasisScores::sparseness);
    updateOrderItem(BasisOrder::Separation, &BasisScores::separation);
    const bool hasBases = main_->hasBases() || other_->hasBases();
    order_->setEnabled(hasBases && main_->entry().run);
    zoom_->setEnabled(hasBases);
    fit_->setEnabled(hasBases);
    showDetail();
    fitTiles();
}

void BasisBrowser::fitTiles() {
    if (!fit_->isChecked())
        return;
    int width = BasisPane::maxTileWidth;
    for (const BasisPane* pane : {main_, other_}) {
        if (pane->hasBases())
            width = std::min(width, pane->computeFittingTileWidth());
    }
    zoom_->setValue(width);
}

} // namespace facefactor
