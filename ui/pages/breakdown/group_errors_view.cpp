#include "ui/pages/breakdown/group_errors_view.h"

#include "core/data/attributes.h"
#include "core/report/tables/verification_tables.h"
#include "ui/forms/parameter_form.h"
#include "ui/models/text_table_model.h"
#include "ui/plots/curve_plot.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"
#include "ui/widgets/table_export_button.h"

#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>

#include <algorithm>

namespace facefactor {
namespace {

/// People are listed with the least accurate first.
TextTable makeSortedGroupTable(const GroupErrors& errors) {
    TextTable table = makeGroupTable(errors);
    const std::vector<RateEstimate>& accuracies = errors.get(GroupMetric::RankOneAccuracy).estimates;
    if (errors.attribute != attribute::person || accuracies.empty())
        return table;
    std::map<std::string, double> accuracyByPerson;
    for (std::size_t group = 0; group < accuracies.size(); ++group)
        accuracyByPerson[errors.values[group]] = accuracies[group].trialCount > 0 ? accuracies[group].getRate() : 2;
    std::stable_sort(table.rows.begin() + 1, table.rows.end(), [&](const Strings& a, const Strings& b) {
        return accuracyByPerson[a.front()] < accuracyByPerson[b.front()];
    });
    return table;
}

} // namespace

GroupErrorsView::GroupErrorsView(const QString& name, SaveQueue& saves)
    : metric_(makePanelComboBox(name + " metric", tr("Metric in the chart"))),
      attribute_(makePanelComboBox(name + " attribute", tr("Attribute"))),
      secondAttribute_(makePanelComboBox(name + " second attribute", tr("Second attribute"))),
      attributeControls_(new QWidget), controls_(makeRowLayout(nullptr, metric_, attributeControls_)),
      finding_(makePlainLabel()), table_(new TextTableModel(this)), plot_(new CurvePlot) {
    metric_->setMinimumContentsLength(15);
    for (QComboBox* box : {attribute_, secondAttribute_})
        box->setMinimumContentsLength(9);
    finding_->setObjectName(name + " finding");
    plot_->setObjectName(name + " chart");
    plot_->setAccessibleName(tr("Errors by group"));
    QTableView* view = makeRowTable(table_, tr("Errors of each group"), fontMetrics().height() + 7);
    view->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    QPushButton* save = makeTableExportButton(tr("Export the table…"), name, saves,
                                              [this] { return [table = table_->table()] { return table; }; });
    makeRowLayout(attributeControls_, new QLabel(tr("by")), attribute_, new QLabel(tr("and")), secondAttribute_)
        ->setContentsMargins({});
    makeColumnLayout(this, makeRowLayout(nullptr, controls_, Spacer{1}, save), finding_, Stretched{plot_, 3},
                     Stretched{view, 2})
        ->setContentsMargins({});

    connect(metric_, &QComboBox::currentIndexChanged, this, &GroupErrorsView::showChart);
    for (QComboBox* box : {attribute_, secondAttribute_}) {
        connect(box, &QComboBox::currentIndexChanged, this, [this] {
            selectedAttribute_ = getSelectedId(*attribute_);
            crossedAttribute_ = getSelectedId(*secondAttribute_);
            refresh();
        });
    }
    connect(view, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const std::string attribute = getSelectedId(*attribute_); attribute == methods_.front().errors.attribute)
            emit valueActivated(attribute, table_->table().rows[index.row() + 1].front());
    });
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        showGroups({});
        finding_->setText(message);
    });
    showGroups({});
}

void GroupErrorsView::addControl(QWidget* control) {
    controls_->addWidget(control);
}

void GroupErrorsView::setSource(std::shared_ptr<const Dataset> dataset, Source source) {
    dataset_ = std::move(dataset);
    source_ = std::move(source);
    attributeControls_->setVisible(dataset_ != nullptr);
    showGroups({});
    refresh();
}

void GroupErrorsView::showEvent(QShowEvent* /*event*/) {
    if (isStale_)
        refresh();
}

void GroupErrorsView::refresh() {
    job_.cancel();
    isStale_ = !isVisible();
    if (isStale_ || !source_)
        return;
    job_.start(
        [dataset = dataset_, source = source_, first = selectedAttribute_, second = crossedAttribute_](Monitor&) {
            const Strings names = dataset ? listAttributeNames(*dataset) : Strings{};
            const bool isSelected = std::ranges::contains(names, first);
            const bool isCrossed = isSelected && second != first && std::ranges::contains(names, second);
            return std::pair(names, source(isCrossed ? crossAttributes(first, second) : isSelected ? first : ""));
        },
        [this](std::pair<Strings, std::vector<PlottedGroups>> result) {
            showGroups(std::move(result.second));
            listAttributes(result.first);
            if (!methods_.empty())
                emit attributeShown(methods_.front().errors.attribute, secondAttribute_->currentIndex() > 0);
        });
}

void GroupErrorsView::listAttributes(const Strings& names) {
    const bool isSelected = std::ranges::contains(names, selectedAttribute_);
    const std::string shown = isSelected || methods_.empty() ? selectedAttribute_ : methods_.front().errors.attribute;
    const QSignalBlocker firstBlocker(attribute_);
    const QSignalBlocker secondBlocker(secondAttribute_);
    attribute_->clear();
    secondAttribute_->clear();
    addChoice(*secondAttribute_, "", tr("nothing else").toStdString());
    for (const std::string& name : names) {
        addChoice(*attribute_, name, name);
        if (name != shown)
            addChoice(*secondAttribute_, name, name);
    }
    selectId(*attribute_, shown);
    secondAttribute_->setCurrentIndex(isSelected ? std::max(secondAttribute_->findData(toQString(crossedAttribute_)), 0)
                                                 : 0);
}

void GroupErrorsView::showGroups(std::vector<PlottedGroups> methods) {
    methods_ = std::move(methods);
    if (methods_.empty()) {
        finding_->clear();
        table_->setTable({"", {{""}}});
    } else {
        const GroupErrors& errors = methods_.front().errors;
        const QSignalBlocker blocker(metric_);
        const QVariant previous = metric_->currentData();
        metric_->clear();
        for (const GroupMetric metric : groupMetrics) {
            if (!errors.get(metric).estimates.empty())
                metric_->addItem(getGroupMetricTitle(metric), static_cast<int>(metric));
        }
        metric_->setCurrentIndex(std::max(metric_->findData(previous), 0));
        finding_->setText(
            tr("%1 In percent at threshold %2, with 95% intervals from resampling people.")
                .arg(toQString(describeGroupDifferences(errors)), QString::number(errors.threshold, 'g', 4)));
        table_->setTable(makeSortedGroupTable(errors));
    }
    showChart();
}

void GroupErrorsView::showChart() {
    plot_->setChart(methods_.empty()
                        ? CurveChart{}
                        : makeGroupChart(methods_, static_cast<GroupMetric>(metric_->currentData().toInt())));
}

} // namespace facefactor
