#include "ui/pages/dataset/crop_dialog.h"

#include "core/data/image_operations.h"
#include "ui/style/images.h"
#include "ui/widgets/image_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <functional>

namespace facefactor {
namespace {

constexpr double minCropPercent = 1;

/// At most `count` evenly spaced images.
std::vector<const StoredImage*> selectSpacedImages(const Dataset& dataset, std::size_t count) {
    std::vector<const StoredImage*> images(std::min(count, dataset.samples.size()));
    for (std::size_t index = 0; index < images.size(); ++index)
        images[index] = dataset.samples[index * dataset.samples.size() / images.size()].image.get();
    return images;
}

QImage renderAverageImage(const Dataset& dataset) {
    constexpr std::size_t maxImageCount = 32;
    const ImageSize size = limitPixelCount(dataset.workingSize, Index{256} * 256);
    Image sum = Image::Zero(size.height, size.width);
    for (const StoredImage* image : selectSpacedImages(dataset, maxImageCount))
        sum += resizeImage(image->toFloatImage(), size);
    return makeNormalizedImage(sum);
}

QRectF mapRegion(const CropRegion& region, const QSizeF& size) {
    return {region.left * size.width(), region.top * size.height(), region.width * size.width(),
            region.height * size.height()};
}

} // namespace

/// An image that is dimmed outside the region. Dragging inside a region moves it; elsewhere it draws a new one.
class CropCanvas : public QWidget {
public:
    CropCanvas(QImage image, std::function<void(const CropRegion&)> onDragged)
        : image_(std::move(image)), onDragged_(std::move(onDragged)) {
        setObjectName("crop canvas");
        setAccessibleName(CropDialog::tr("The average image, with the region to keep"));
        setCursor(Qt::CrossCursor);
        setFixedSize(image_.size().scaled(400, 340, Qt::KeepAspectRatio).expandedTo({16, 16}));
    }

    void setRegion(const CropRegion& region) {
        region_ = region;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(rect(), image_);
        const QRect kept = mapRegion(region_, size()).toRect();
        painter.setPen(QPen(palette().highlight(), 2));
        painter.drawRect(kept);
        painter.setClipRegion(QRegion(rect()) - kept.adjusted(-1, -1, 1, 1));
        painter.fillRect(rect(), QColor(0, 0, 0, 140));
    }

    void mousePressEvent(QMouseEvent* event) override {
        pressPosition_ = toFractions(event->position());
        const bool isInside = region_ != CropRegion{} && mapRegion(region_, {1, 1}).contains(pressPosition_);
        movedRegion_ = isInside ? std::optional(region_) : std::nullopt;
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        const QRectF dragged(pressPosition_, toFractions(event->position()));
        if (movedRegion_) {
            const auto [left, top, regionWidth, regionHeight] = *movedRegion_;
            onDragged_({std::clamp(left + dragged.width(), 0.0, 1 - regionWidth),
                        std::clamp(top + dragged.height(), 0.0, 1 - regionHeight), regionWidth, regionHeight});
        } else {
            const QRectF drawn = dragged.normalized();
            onDragged_({drawn.left(), drawn.top(), drawn.width(), drawn.height()});
        }
    }

private:
    [[nodiscard]] QPointF toFractions(const QPointF& position) const {
        return {std::clamp(position.x() / width(), 0.0, 1.0), std::clamp(position.y() / height(), 0.0, 1.0)};
    }

    QImage image_;
    std::function<void(const CropRegion&)> onDragged_;
    CropRegion region_;
    QPointF pressPosition_;
    /// The region at the start of a drag that moves it.
    std::optional<CropRegion> movedRegion_;
};

CropDialog::CropDialog(const Dataset& dataset, QWidget* parent)
    : QDialog(parent),
      canvas_(new CropCanvas(renderAverageImage(dataset), [this](const CropRegion& dragged) { setRegion(dragged); })),
      preview_(new ImageGrid(tr("Some images after cropping"))) {
    constexpr std::size_t exampleCount = 6;
    setWindowTitle(tr("Crop all images"));
    for (const StoredImage* image : selectSpacedImages(dataset, exampleCount))
        examples_.push_back(toQImage(image->toByteImage()));
    preview_->setMinimumSize(260, 190);

    auto* fields = new QFormLayout;
    const std::array names{"crop left", "crop top", "crop width", "crop height"};
    const std::array labels{tr("&Left"), tr("&Top"), tr("&Width"), tr("&Height")};
    for (std::size_t index = 0; index < percentages_.size(); ++index) {
        const bool isSize = index >= 2;
        QDoubleSpinBox* box = percentages_.at(index) = new QDoubleSpinBox;
        box->setObjectName(names.at(index));
        box->setDecimals(1);
        box->setSuffix(" %");
        box->setRange(isSize ? minCropPercent : 0, isSize ? 100 : 100 - minCropPercent);
        box->setValue(isSize ? 100 : 0);
        fields->addRow(labels.at(index), box);
        connect(box, &QDoubleSpinBox::valueChanged, this, &CropDialog::showRegion);
    }
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    makeColumnLayout(
        this, makeHintLabel(tr("Drag over the average image to choose what to keep. No file is changed.")),
        Stretched{makeRowLayout(nullptr, canvas_, Stretched{makeColumnLayout(nullptr, fields, Stretched{preview_})})},
        buttons);
    showRegion();
}

CropRegion CropDialog::region() const {
    const auto [left, top, regionWidth, regionHeight] = percentages_;
    return {left->value() / 100, top->value() / 100, std::min(regionWidth->value(), 100 - left->value()) / 100,
            std::min(regionHeight->value(), 100 - top->value()) / 100};
}

void CropDialog::setRegion(const CropRegion& region) {
    for (std::size_t index = 0; const double fraction : {region.left, region.top, region.width, region.height})
        percentages_.at(index++)->setValue(100 * fraction);
}

void CropDialog::showRegion() {
    canvas_->setRegion(region());
    std::vector<CaptionedImage> cropped;
    cropped.reserve(examples_.size());
    for (const QImage& example : examples_)
        cropped.push_back({example.copy(mapRegion(region(), example.size()).toAlignedRect() & example.rect())});
    preview_->setImages(std::move(cropped));
}

} // namespace facefactor
