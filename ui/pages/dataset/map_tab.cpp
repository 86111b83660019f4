#include "ui/pages/dataset/map_tab.h"

#include "core/data/attributes.h"
#include "core/experiment/planning/pipeline_text.h"
#include "core/io/files/qt_text.h"
#include "core/report/exploration/scatter_layout.h"
#include "ui/forms/parameter_form.h"
#include "ui/plots/face_map_plot.h"
#include "ui/style/colors.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QPushButton>

namespace facefactor {

MapTab::MapTab(DatasetViewModel& viewModel)
    : viewModel_(viewModel), space_(new QComboBox), arrangement_(new QComboBox),
      coloring_(makePanelComboBox("mapColouring", tr("What the colours show"))), plot_(new FaceMapPlot),
      legend_(makePlainLabel()), status_(makeHintLabel()) {
    space_->setObjectName("mapSpace");
    space_->addItems({tr("Raw pixels"), tr("Local contrast")});
    space_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    space_->setAccessibleName(tr("What the images are compared by"));
    space_->setToolTip(tr("What the images are compared by. Local contrast ignores most lighting. After training, "
                          "the run's features are offered too."));
    arrangement_->setObjectName("mapArrangement");
    arrangement_->addItems({tr("Lookalikes together"), tr("Principal components")});
    arrangement_->setAccessibleName(tr("Arrangement"));
    arrangement_->setToolTip(tr("With lookalikes together, the distances between groups mean little. The first two "
                                "principal components show the largest variation."));
    auto* fit = new QPushButton(tr("Show all"));
    fit->setToolTip(tr("Undo zooming (wheel) and panning (drag)."));

    auto* bar = makeRowLayout(nullptr, space_, arrangement_, coloring_, Spacer{}, fit);
    coloring_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    legend_->setObjectName("mapKey");
    legend_->setTextFormat(Qt::RichText);
    listColorings();
    makeColumnLayout(this, bar, Stretched{plot_}, legend_, status_);

    connect(fit, &QPushButton::clicked, plot_, &FaceMapPlot::showAll);
    connect(space_, &QComboBox::currentIndexChanged, this, &MapTab::invalidate);
    connect(arrangement_, &QComboBox::currentIndexChanged, this, &MapTab::invalidate);
    connect(coloring_, &QComboBox::currentIndexChanged, this, &MapTab::updateColors);
    connect(&viewModel, &DatasetViewModel::annotationsChanged, this, &MapTab::updateColors);
    connect(&viewModel, &DatasetViewModel::opened, this, &MapTab::invalidate);
    connect(&viewModel, &DatasetViewModel::opened, this, &MapTab::listColorings);
    connect(&viewModel, &DatasetViewModel::edited, this, [this] { plot_->setDataset(viewModel_.dataset()); });
    connect(&viewModel, &DatasetViewModel::selectionChanged, this,
            [this] { plot_->setSelection(viewModel_.selection()); });
    connect(plot_, &FaceMapPlot::clicked, this, [this](int sample) { viewModel_.select({sample}); });
    connect(plot_, &FaceMapPlot::activated, this, [this](int sample) { emit samplesActivated({sample}); });
    connect(&job_, &Job::failed, status_, &QLabel::setText);
}

void MapTab::listColorings() {
    const QSignalBlocker blocker(coloring_);
    coloring_->clear();
    addChoice(*coloring_, attribute::person, tr("Colour by person").toStdString());
    for (const std::string& name : listAttributeNames(*viewModel_.dataset())) {
        if (name != attribute::person)
            addChoice(*coloring_, name, tr("Colour by %1").arg(toQString(name)).toStdString());
    }
    addChoice(*coloring_, "", tr("Colour by right or wrong").toStdString());
    plot_->setColoring({}, {});
    legend_->hide();
}

void MapTab::updateColors() {
    const Dataset& dataset = *viewModel_.dataset();
    const std::string name = getSelectedId(*coloring_);
    if (name == attribute::person && legend_->isHidden())
        return;
    Strings names;
    std::vector<int> classes;
    if (name != attribute::person) {
        names = name.empty() ? Strings{tr("right").toStdString(), tr("wrong").toStdString()}
                             : listAttributeValues(dataset, name);
        std::map<std::string, int> classByName{{"", -1}};
        for (int i = 0; i < std::ssize(names); ++i)
            classByName[names[i]] = i;
        for (int i = 0; i < std::ssize(dataset.samples); ++i) {
            const auto [testCount, errorCount] = viewModel_.errorCounts(i);
            classes.push_back(!name.empty()    ? classByName[getAttribute(dataset, i, name)]
                              : testCount == 0 ? -1
                                               : std::min(errorCount, 1));
        }
    }
    // Matches FaceMapPlot's markers, whose shape changes after every eight colors.
    constexpr QStringView shapes = u"●■▲◆▼";
    QStringList entries;
    for (int i = 0; i < std::min<Index>(std::ssize(names), 8 * shapes.size()); ++i)
        entries << QString("<font color='%1'>%2</font>&nbsp;%3")
                       .arg(getSeriesColor(i).name(), shapes[i / 8], toQString(names[i]).toHtmlEscaped());
    if (name.empty())
        entries << tr("× not tested in the current run");
    legend_->setText(entries.join(" &nbsp; "));
    legend_->setVisible(!names.empty());
    plot_->setColoring(std::move(classes), std::move(names));
}

void MapTab::setModel(std::shared_ptr<const Model> model) {
    if (model == model_)
        return;
    model_ = std::move(model);
    if (!model_) {
        space_->removeItem(RunFeatures);
        return;
    }
    if (space_->count() == RunFeatures)
        space_->addItem({});
    const PipelineConfig& config = model_->pipeline.getConfig();
    space_->setItemText(
        RunFeatures,
        tr("Features: %1").arg(toQString(formatTitle({.method = config.method, .preprocess = config.preprocess}))));
    if (space_->currentIndex() == RunFeatures)
        invalidate();
}

void MapTab::showEvent(QShowEvent* /*event*/) {
    if (isStale_)
        computeMap();
}

void MapTab::invalidate() {
    job_.cancel();
    plot_->setPoints({}, viewModel_.dataset());
    status_->clear();
    isStale_ = true;
    if (isVisible())
        computeMap();
}

void MapTab::computeMap() {
    if (!viewModel_.isComplete())
        return;
    isStale_ = false;
    status_->setText(tr("Arranging the images…"));
    job_.start(
        [dataset = viewModel_.dataset(), model = model_, space = space_->currentIndex(),
         arrangement = arrangement_->currentIndex()](Monitor&) {
            const Matrix appearance = space == RunFeatures ? computeModelFeatures(*dataset, *model)
                                      : space == Contrast  ? computeContrastFeatures(*dataset)
                                                           : computePixelFeatures(*dataset);
            return arrangement == Principal ? computePcaLayout(appearance) : computeNeighborEmbedding(appearance);
        },
        [this](Matrix points) {
            plot_->setPoints(std::move(points), viewModel_.dataset());
            plot_->setSelection(viewModel_.selection());
            status_->setText(tr("Click a point to ring that person's images; "
                                "double-click to go to the image."));
        });
}

} // namespace facefactor
