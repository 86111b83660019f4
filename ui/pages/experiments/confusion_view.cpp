#include "ui/pages/experiments/confusion_view.h"

#include "core/io/files/qt_text.h"
#include "core/report/tables/class_tables.h"
#include "ui/forms/section.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/plots/person_heat_map.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_table_view.h"

#include <QListWidget>
#include <QPushButton>
#include <QToolTip>

#include <algorithm>
#include <set>

namespace facefactor {

ConfusionView::ConfusionView(SaveQueue& saves)
    : explain_(new QPushButton(tr("Why this name?"))), map_(new PersonHeatMap),
      classMetrics_(new TextTableView("cell-classes", tr("Precision, recall and F1"), saves)),
      misclassificationList_(new QListWidget), testedTitle_(makeHeadingLabel()),
      testedView_(new LazyTileView(tr("The test images"))), predictedTitle_(makeHeadingLabel()),
      predictedView_(new LazyTileView(tr("The images of the predicted label"))) {
    misclassificationList_->setAccessibleName(tr("Commonest mistakes"));
    testedView_->setObjectName("confused images");
    testedTitle_->setObjectName("confused pair");
    for (LazyTileView* view : {testedView_, predictedView_}) {
        view->setImageSize({64, 76});
        view->setMinimumHeight(view->cellSize({64, 76}).height() + 6);
        const Indices* samples = view == testedView_ ? &testedSamples_ : &predictedSamples_;
        connect(view, &QListView::activated, this,
                [this, samples](const QModelIndex& index) { emit sampleActivated(samples->at(index.row())); });
    }
    auto* side = new QWidget;
    makeCompactColumn(side, {makeHeadingLabel(tr("Commonest mistakes")), misclassificationList_, testedTitle_,
                             testedView_, explain_, predictedTitle_, predictedView_});
    makeRowLayout(content(), Stretched{makeColumnLayout(nullptr, Stretched{map_, 3}, Stretched{classMetrics_, 2}), 3},
                  Stretched{side, 2});

    explain_->setObjectName("explain confusion");
    explain_->setToolTip(tr("Train its split again, and follow the selected test image from its pixels to its name"));
    connect(explain_, &QPushButton::clicked, this, [this] {
        emit explanationRequested(testedSamples_.at(std::max(testedView_->selectedRow(), 0)), predictedPerson_);
    });
    connect(map_, &PersonHeatMap::clicked, this, [this](int trueClass, int predictedClass) {
        misclassificationList_->setCurrentRow(-1);
        showPair(trueClass, predictedClass);
    });
    connect(map_, &PersonHeatMap::cellHovered, this, [this](int trueClass, int predictedClass) {
        QToolTip::showText(QCursor::pos(), makePlainToolTip(describePair(trueClass, predictedClass)), map_);
    });
    connect(misclassificationList_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0)
            showPair(misclassifications_[row].trueClass, misclassifications_[row].predictedClass);
    });
    connect(&confusionJob_, &Job::failed, this, [this](const QString& message) { setEmptyMessage(message); });
}

void ConfusionView::setCell(const std::shared_ptr<const Dataset>& dataset, const SharedCellResult& result) {
    if (result && result == result_)
        return;
    result_ = result;
    if (!result) {
        confusionJob_.cancel();
        setEmptyMessage(tr("Choose a finished cell below to see its confusion matrix."));
        return;
    }
    confusionJob_.start(
        [dataset, result](Monitor&) {
            ConfusionMatrix confusion = computeConfusionMatrix(*dataset, result->splits);
            auto misclassifications = findTopMisclassifications(confusion);
            return std::pair(std::move(confusion), std::move(misclassifications));
        },
        [this, dataset](std::pair<ConfusionMatrix, std::vector<Misclassification>> found) {
            misclassificationList_->clear();
            dataset_ = dataset;
            std::tie(confusion_, misclassifications_) = std::move(found);
            showConfusion();
        });
}

std::vector<ConfusionView::Misclassification>
ConfusionView::findTopMisclassifications(const ConfusionMatrix& confusion) {
    constexpr std::size_t maxListedCount = 200;
    std::set<std::pair<int, int>> pairs;
    for (const auto& decision : confusion.predictions) {
        if (decision.trueClass != decision.predictedClass)
            pairs.emplace(decision.trueClass, decision.predictedClass);
    }
    std::vector<Misclassification> misclassifications;
    misclassifications.reserve(pairs.size());
    for (const auto& [trueClass, predictedClass] : pairs)
        misclassifications.push_back({confusion.counts(trueClass, predictedClass), trueClass, predictedClass});
    std::ranges::stable_sort(misclassifications, std::greater{}, &Misclassification::count);
    misclassifications.resize(std::min(misclassifications.size(), maxListedCount));
    return misclassifications;
}

void ConfusionView::showConfusion() {
    // Above this count a row is thinner than a pixel, so only the list is shown.
    constexpr Index maxHeatMapPersonCount = 600;
    setEmptyMessage({});
    const bool hasTarget = !dataset_->targetAttribute.empty();
    map_->setAxisLabels(tr("Taken for"), hasTarget ? tr("True class") : tr("True person"));
    classMetrics_->setVisible(hasTarget);
    if (hasTarget)
        classMetrics_->setTable(makeClassMetricsTable(*dataset_, result_->predictions.metrics));
    map_->setVisible(confusion_.counts.rows() <= maxHeatMapPersonCount);
    if (!map_->isHidden()) {
        QStringList people;
        for (const auto& person : dataset_->people)
            people << toQString(person);
        map_->setMatrix(confusion_.counts.cast<float>(), people);
    }
    for (const auto& misclassification : misclassifications_)
        misclassificationList_->addItem(describePair(misclassification.trueClass, misclassification.predictedClass));
    if (misclassifications_.empty()) {
        misclassificationList_->addItem(tr("None: every test image was recognised."));
        misclassificationList_->item(0)->setFlags(Qt::NoItemFlags);
        showPair(0, 0);
    } else {
        misclassificationList_->setCurrentRow(0);
    }
}

QString ConfusionView::describePair(int trueClass, int predictedClass) const {
    const QString person = toQString(dataset_->people[trueClass]);
    const QString fraction = tr("%1 of %2 tests")
                                 .arg(confusion_.counts(trueClass, predictedClass))
                                 .arg(confusion_.counts.row(trueClass).sum());
    return trueClass == predictedClass
               ? tr("%1 recognised in %2").arg(person, fraction)
               : tr("%1 taken for %2 in %3").arg(person, toQString(dataset_->people[predictedClass]), fraction);
}

void ConfusionView::showPair(int trueClass, int predictedClass) {
    std::set<int> tested;
    for (const auto& decision : confusion_.predictions) {
        if (decision.trueClass == trueClass && decision.predictedClass == predictedClass)
            tested.insert(decision.sample);
    }
    testedSamples_.assign(tested.begin(), tested.end());
    predictedPerson_ = predictedClass;
    explain_->setEnabled(!testedSamples_.empty());
    predictedSamples_ = listIncludedSamples(*dataset_);
    std::erase_if(predictedSamples_, [&](int sample) { return dataset_->samples[sample].person != predictedClass; });
    testedTitle_->setText(describePair(trueClass, predictedClass));
    predictedTitle_->setText(tr("All images of %1").arg(toQString(dataset_->people[predictedClass])));
    showFaces(*testedView_, testedSamples_);
    showFaces(*predictedView_, predictedSamples_);
}

void ConfusionView::showFaces(LazyTileView& view, const Indices& samples) const {
    const auto getName = [dataset = dataset_, samples](int row) {
        return toQString(dataset->samples[samples[row]].name);
    };
    view.setTiles({static_cast<int>(samples.size()),
                   [dataset = dataset_, samples](int row) {
                       return toQImage(dataset->samples[samples[row]].image->toByteImage());
                   },
                   getName,
                   [getName](int row) { return tr("%1\nDouble-click to see it in the dataset.").arg(getName(row)); }});
}

} // namespace facefactor
