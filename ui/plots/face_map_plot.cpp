#include "ui/plots/face_map_plot.h"

#include "core/io/files/qt_text.h"
#include "ui/plots/figure_provider.h"
#include "ui/plots/plot_style.h"
#include "ui/style/colors.h"
#include "ui/style/face_pixmap.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <qcustomplot.h>

#include <array>

namespace facefactor {
namespace {

struct FaceMapOptions {
    /// With more points than this, the markers are half as large.
    Index maxLargeMarkerCount = 3000;
    /// With more classes than this, an exported figure has no legend.
    std::size_t maxLegendEntryCount = 12;
    /// A larger selection is not circled.
    std::size_t maxRingCount = 500;
    /// The pointer hits a point within this Manhattan distance, in pixels.
    double hitDistance = 12;
};
constexpr FaceMapOptions faceMapOptions;

constexpr int mapColorCount = 8;
constexpr std::array mapShapes{QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare, QCPScatterStyle::ssTriangle,
                               QCPScatterStyle::ssDiamond, QCPScatterStyle::ssTriangleInverted};

/// Draws one cached marker pixmap at every point: antialiasing thousands of markers individually blocks the GUI thread.
class SpriteGraph : public QCPGraph {
public:
    SpriteGraph(QCustomPlot& plot, const QString& layerName) : QCPGraph(plot.xAxis, plot.yAxis) {
        setLineStyle(lsNone);
        setLayer(layerName);
    }

protected:
    void draw(QCPPainter* painter) override {
        const int side = static_cast<int>(mScatterStyle.size()) + 6;
        const double ratio = parentPlot()->bufferDevicePixelRatio();
        QPixmap sprite(QSize(side, side) * ratio);
        sprite.setDevicePixelRatio(ratio);
        sprite.fill(Qt::transparent);
        {
            QCPPainter spritePainter(&sprite);
            spritePainter.setRenderHint(QPainter::Antialiasing);
            mScatterStyle.applyTo(&spritePainter, QPen(mParentPlot->xAxis->labelColor(), 1.4));
            mScatterStyle.drawShape(&spritePainter, side / 2.0, side / 2.0);
        }
        painter->setAntialiasing(false);
        const QRectF visible = clipRect();
        for (const QCPGraphData& point : *mDataContainer) {
            const QPointF center = coordsToPixels(point.key, point.value);
            if (visible.contains(center))
                painter->drawPixmap(center.toPoint() - QPoint(side / 2, side / 2), sprite);
        }
    }
};

} // namespace

FaceMapPlot::FaceMapPlot(QWidget* parent)
    : QWidget(parent), plot_(new QCustomPlot), unusedGraph_(new SpriteGraph(*plot_, "main")),
      samePersonGraph_(new SpriteGraph(*plot_, "overlay")), selectionGraph_(new SpriteGraph(*plot_, "overlay")),
      cardFace_(new QLabel), cardText_(makePlainLabel()) {
    setAccessibleName(tr("Map of the images"));
    auto* layout = makeColumnLayout(this, plot_);
    layout->setContentsMargins({});
    stylePlot(*plot_);
    plot_->xAxis->setVisible(false);
    plot_->yAxis->setVisible(false);
    plot_->axisRect()->setMinimumMargins({});
    plot_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    plot_->installEventFilter(this);
    for (std::size_t i = 0; i < mapColorCount * mapShapes.size(); ++i)
        personGraphs_.push_back(new SpriteGraph(*plot_, "main"));
    samePersonGraph_->setScatterStyle({QCPScatterStyle::ssCircle, 14});
    selectionGraph_->setScatterStyle({QCPScatterStyle::ssCircle, 22});

    auto* card = new QFrame(this);
    card->setObjectName("mapCard");
    card->setFrameShape(QFrame::StyledPanel);
    card->setAutoFillBackground(true);
    card->setAttribute(Qt::WA_TransparentForMouseEvents);
    card->hide();
    auto* cardLayout = new QVBoxLayout(card);
    cardLayout->setContentsMargins(6, 6, 6, 6);
    cardLayout->addWidget(cardFace_, 0, Qt::AlignCenter);
    cardLayout->addWidget(cardText_);
    cardText_->setAlignment(Qt::AlignCenter);
    cardText_->setWordWrap(false);
    card_ = card;
    new FigureProvider(this, [this] { return FigureProvider::makeConstantFactory(chart()); });
}

void FaceMapPlot::setPoints(Matrix points, std::shared_ptr<const Dataset> dataset) {
    points_ = std::move(points);
    selection_.clear();
    card_->hide();
    setDataset(std::move(dataset));
    showAll();
}

void FaceMapPlot::setDataset(std::shared_ptr<const Dataset> dataset) {
    dataset_ = std::move(dataset);
    std::vector<Indices> groups(personGraphs_.size());
    Indices excluded;
    for (int i = 0; i < pointCount(); ++i)
        (sampleClass(i) < 0 ? excluded : groups[sampleClass(i) % groups.size()]).push_back(i);
    const double size = pointCount() > faceMapOptions.maxLargeMarkerCount ? 4 : 8;
    for (int i = 0; i < std::ssize(groups); ++i) {
        const QColor color = getSeriesColor(i % mapColorCount);
        personGraphs_[i]->setScatterStyle({mapShapes[i / mapColorCount], color, color, size});
        addPoints(*personGraphs_[i], groups[i]);
    }
    unusedGraph_->setScatterStyle({QCPScatterStyle::ssCross, palette().color(QPalette::PlaceholderText), size});
    addPoints(*unusedGraph_, excluded);
    showSelection();
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void FaceMapPlot::setColoring(std::vector<int> classes, Strings names) {
    classes_ = std::move(classes);
    classNames_ = std::move(names);
    setDataset(dataset_);
}

int FaceMapPlot::sampleClass(int sample) const {
    if (dataset_->samples[sample].isExcluded)
        return -1;
    return sample < std::ssize(classes_) ? classes_[sample] : std::max(dataset_->samples[sample].person, 0);
}

CurveChart FaceMapPlot::chart() const {
    CurveChart chart{.showsAxes = false};
    for (int i = 0; i < pointCount(); ++i) {
        const Strings& names = classes_.empty() ? dataset_->people : classNames_;
        for (auto next = static_cast<int>(chart.curves.size()); next <= sampleClass(i); ++next)
            chart.curves.push_back(
                {.name = names.empty() ? "" : names[next],
                 .stroke = {next, 1, LineStyle::None},
                 .isInLegend = !names.empty() && names.size() <= faceMapOptions.maxLegendEntryCount});
        if (sampleClass(i) >= 0)
            chart.curves[sampleClass(i)].addPoint(points_(0, i), points_(1, i));
    }
    return chart;
}

void FaceMapPlot::setSelection(const Indices& samples) {
    selection_ = pointCount() > 0 ? samples : Indices{};
    showSelection();
    if (isVisible())
        plot_->layer("overlay")->replot();
}

void FaceMapPlot::showSelection() {
    const int person = selection_.empty() ? unlabeled : dataset_->samples[selection_.front()].person;
    Indices samePerson;
    for (int i = 0; person != unlabeled && i < pointCount(); ++i) {
        if (dataset_->samples[i].person == person)
            samePerson.push_back(i);
    }
    addPoints(*samePersonGraph_, samePerson.size() <= faceMapOptions.maxRingCount ? samePerson : Indices{});
    addPoints(*selectionGraph_, selection_.size() <= faceMapOptions.maxRingCount ? selection_ : Indices{});
}

void FaceMapPlot::showAll() {
    if (pointCount() == 0)
        return;
    for (const auto& [axis, row] : {std::pair(plot_->xAxis, 0), std::pair(plot_->yAxis, 1)}) {
        const double low = points_.row(row).minCoeff();
        const double high = points_.row(row).maxCoeff();
        const double margin = high > low ? 0.05 * (high - low) : 1;
        axis->setRange(low - margin, high + margin);
    }
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void FaceMapPlot::addPoints(QCPGraph& graph, const Indices& samples) const {
    QVector<QCPGraphData> points;
    for (const int sample : samples)
        points.append({points_(0, sample), points_(1, sample)});
    graph.data()->set(points);
}

QPoint FaceMapPlot::positionOf(int sample) const {
    return unusedGraph_->coordsToPixels(points_(0, sample), points_(1, sample)).toPoint();
}

std::optional<int> FaceMapPlot::findNearestSample(QPoint position) const {
    std::optional<int> nearest;
    double minDistance = faceMapOptions.hitDistance;
    for (int i = 0; i < pointCount(); ++i) {
        const double distance =
            (unusedGraph_->coordsToPixels(points_(0, i), points_(1, i)) - position).manhattanLength();
        if (distance < minDistance) {
            minDistance = distance;
            nearest = i;
        }
    }
    return nearest;
}

void FaceMapPlot::showHoverCard(QPoint position) {
    const auto sample = findNearestSample(position);
    card_->setVisible(sample.has_value());
    if (!sample)
        return;
    const auto elideText = [this](const std::string& text) {
        return fontMetrics().elidedText(toQString(text), Qt::ElideLeft, 180);
    };
    const Sample& shown = dataset_->samples[*sample];
    cardFace_->setPixmap(makeFacePixmap(*shown.image, {120, 120}, devicePixelRatioF()));
    cardText_->setText((elideText(getPersonName(*dataset_, *sample)) + '\n' + elideText(shown.name)).trimmed());
    card_->adjustSize();
    constexpr int gap = 14;
    const bool fitsRight = position.x() + gap + card_->width() <= width();
    card_->move(fitsRight ? position.x() + gap : position.x() - gap - card_->width(),
                std::max(0, std::min(position.y() + gap, height() - card_->height())));
}

bool FaceMapPlot::eventFilter(QObject* /*watched*/, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Leave || type == QEvent::Wheel)
        card_->hide();
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr)
        return false;
    if (type == QEvent::MouseMove) {
        showHoverCard(mouse->pos());
    } else if (type == QEvent::MouseButtonPress) {
        pressedAt_ = mouse->pos();
    } else if (const auto sample = findNearestSample(mouse->pos())) {
        if (type == QEvent::MouseButtonDblClick)
            emit activated(*sample);
        else if ((mouse->pos() - pressedAt_).manhattanLength() < QApplication::startDragDistance())
            emit clicked(*sample);
    }
    return false;
}

} // namespace facefactor
