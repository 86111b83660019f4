#include "ui/pages/dataset/images_tab.h"

#include "core/data/attributes.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/parameter_form.h"
#include "ui/pages/dataset/sample_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>
#include <QSlider>

namespace facefactor {
namespace {

/// In the order of SampleFilter.
QStringList listSampleFilterTitles() {
    return {ImagesTab::tr("All images"),
            ImagesTab::tr("Training"),
            ImagesTab::tr("Test"),
            ImagesTab::tr("Left out of the test"),
            ImagesTab::tr("Excluded"),
            ImagesTab::tr("Weighted"),
            ImagesTab::tr("Duplicates"),
            ImagesTab::tr("Perhaps mislabelled"),
            ImagesTab::tr("Without a label"),
            ImagesTab::tr("Right in the current run"),
            ImagesTab::tr("Wrong in the current run")};
}

} // namespace

ImagesTab::ImagesTab(DatasetViewModel& viewModel)
    : viewModel_(viewModel), model_(viewModel), search_(new QLineEdit), filter_(new QComboBox),
      attribute_(makePanelComboBox("imageAttribute", tr("Attribute to filter by"))),
      value_(makePanelComboBox("imageValue", tr("Its value"))), grid_(new SampleGrid(viewModel, model_)),
      status_(makeHintLabel()) {
    search_->setObjectName("imageSearch");
    search_->setPlaceholderText(tr("Search people and file names"));
    search_->setAccessibleName(search_->placeholderText());
    search_->setClearButtonEnabled(true);
    filter_->setObjectName("imageFilter");
    filter_->setAccessibleName(tr("Filter"));
    filter_->setToolTip(tr("Show only one kind of image."));
    filter_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    filter_->addItems(listSampleFilterTitles());
    status_->setObjectName("imageStatus");
    auto* size = new QSlider(Qt::Horizontal);
    size->setRange(48, 200);
    size->setValue(66);
    size->setFixedWidth(90);
    size->setToolTip(tr("Thumbnail size"));
    size->setAccessibleName(size->toolTip());
    grid_->setThumbnailHeight(size->value());

    auto* bar = makeRowLayout(nullptr, Stretched{search_}, filter_, attribute_, value_, size);
    for (QComboBox* box : {attribute_, value_})
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    listAttributes();
    makeColumnLayout(this, bar, Stretched{grid_}, status_);

    grid_->setContextMenuPolicy(Qt::ActionsContextMenu);
    grid_->addAction(tr("Exclude"), QKeySequence::Delete, this, [this] { viewModel_.excludeSelection(true); })
        ->setShortcutContext(Qt::WidgetShortcut);
    grid_->addAction(tr("Include"), this, [this] { viewModel_.excludeSelection(false); });

    connect(size, &QSlider::valueChanged, grid_, &SampleGrid::setThumbnailHeight);
    connect(search_, &QLineEdit::textChanged, this, &ImagesTab::applyFilter);
    connect(filter_, &QComboBox::currentIndexChanged, this, &ImagesTab::applyFilter);
    connect(attribute_, &QComboBox::currentIndexChanged, this, &ImagesTab::listValues);
    connect(value_, &QComboBox::currentIndexChanged, this, &ImagesTab::applyFilter);
    connect(&viewModel, &DatasetViewModel::opened, this, [this] {
        listAttributes();
        showOnly(SampleFilter::All);
        showCounts();
    });
    connect(&viewModel, &DatasetViewModel::edited, this, &ImagesTab::showCounts);
    connect(&viewModel, &DatasetViewModel::annotationsChanged, this, &ImagesTab::showCounts);
}

void ImagesTab::revealSamples(const Indices& samples) {
    if (std::ranges::any_of(samples, [this](int sample) { return !model_.indexOf(sample).isValid(); }))
        showOnly(SampleFilter::All);
    viewModel_.select(samples);
    if (!samples.empty())
        grid_->scrollToSample(samples.front());
}

void ImagesTab::showOnly(SampleFilter filter) {
    search_->clear();
    attribute_->setCurrentIndex(0);
    filter_->setCurrentIndex(static_cast<int>(filter));
}

void ImagesTab::showOnly(const std::string& attribute, const std::string& value) {
    showOnly(SampleFilter::All);
    attribute_->setCurrentIndex(std::max(attribute_->findData(QString::fromStdString(attribute)), 0));
    selectId(*value_, value);
}

void ImagesTab::listAttributes() {
    const QSignalBlocker blocker(attribute_);
    attribute_->clear();
    addChoice(*attribute_, "", tr("Any attribute").toStdString());
    for (const std::string& name : listAttributeNames(*viewModel_.dataset()))
        addChoice(*attribute_, name, name);
    listValues();
}

void ImagesTab::listValues() {
    constexpr std::size_t maxValueCount = 2000;
    const QSignalBlocker blocker(value_);
    value_->clear();
    Strings values = listAttributeValues(*viewModel_.dataset(), getSelectedId(*attribute_));
    values.resize(std::min(values.size(), maxValueCount));
    for (const std::string& value : values)
        addChoice(*value_, value, value);
    value_->setVisible(!values.empty());
    applyFilter();
}

void ImagesTab::applyFilter() {
    model_.setFilter(static_cast<SampleFilter>(filter_->currentIndex()), search_->text());
    model_.setAttributeFilter(getSelectedId(*attribute_), getSelectedId(*value_));
    grid_->scrollToTop();
    // Hidden samples are deselected, so that edits cannot affect them.
    Indices visible = viewModel_.selection();
    std::erase_if(visible, [this](int sample) { return !model_.indexOf(sample).isValid(); });
    if (const auto first = model_.sampleAt(model_.index(0, 0)); first && visible.empty())
        visible.push_back(*first);
    viewModel_.select(std::move(visible));
}

void ImagesTab::showCounts() {
    const QStringList titles = listSampleFilterTitles();
    for (int filter = 0; filter < titles.size(); ++filter) {
        int count = 0;
        for (int sample = 0; sample < std::ssize(viewModel_.dataset()->samples); ++sample)
            count += model_.matchesFilter(static_cast<SampleFilter>(filter), sample) ? 1 : 0;
        filter_->setItemText(filter, QStringLiteral("%1 (%L2)").arg(titles[filter]).arg(count));
    }
    if (!viewModel_.isComplete())
        status_->clear();
    else if (viewModel_.splitError().isEmpty())
        status_->setText(
            tr("The marks show the first split of: %1.").arg(toQString(describe(viewModel_.protocol().split))));
    else
        status_->setText(viewModel_.splitError());
}

} // namespace facefactor
