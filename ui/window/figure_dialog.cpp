#include "ui/window/figure_dialog.h"

#include "core/report/charts/scales.h"
#include "ui/forms/parameter_form.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>

namespace facefactor {

FigureDialog::FigureDialog(std::vector<Choice> choices, QWidget* parent)
    : QDialog(parent), choices_(std::move(choices)), choice_(makePanelComboBox("figure", tr("Figure"))),
      width_(makePanelComboBox("figure width", tr("Width"))), format_(makePanelComboBox("figure format", tr("Format"))),
      logX_(new QCheckBox(tr("Logarithmic across"))), logY_(new QCheckBox(tr("Logarithmic upwards"))),
      gray_(new QCheckBox(tr("Preview in grey"))), preview_(makeHintLabel()), save_(new QPushButton(tr("Save…"))) {
    setWindowTitle(tr("Export a figure"));
    for (const Choice& choice : choices_)
        choice_->addItem(choice.name);
    width_->addItems({tr("One column, 84 mm"), tr("Two columns, 174 mm")});
    for (const char* format : figureFormats)
        format_->addItem(QString(format).toUpper(), format);
    format_->setCurrentIndex(std::max(0, format_->findData(QSettings().value("figure/format"))));
    logX_->setObjectName("logarithmic x");
    logY_->setObjectName("logarithmic y");
    save_->setObjectName("save figure");
    preview_->setAlignment(Qt::AlignCenter);
    auto* previewArea = new QScrollArea;
    previewArea->setAccessibleName(tr("Preview"));
    previewArea->setWidget(preview_);
    previewArea->setWidgetResizable(true);
    previewArea->setMinimumSize(720, 440);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(save_, QDialogButtonBox::AcceptRole);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    auto* controls = makeColumnLayout(nullptr);
    for (QComboBox* box : {choice_, width_, format_}) {
        box->setMinimumContentsLength(20);
        controls->addWidget(makeHeadingLabel(box->accessibleName()));
        controls->addWidget(box);
    }
    controls->addLayout(
        makeColumnLayout(nullptr, logX_, logY_, gray_, Spacer{1},
                         makeHintLabel(tr("Text is 9 points. There is no title, since the caption is yours; "
                                          "the settings go into the file's metadata."))));
    makeColumnLayout(this, Stretched{makeRowLayout(nullptr, Stretched{previewArea}, controls)}, buttons);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this, [this] { QSettings().setValue("figure/format", format()); });
    connect(choice_, &QComboBox::currentIndexChanged, this, &FigureDialog::makeFigure);
    connect(width_, &QComboBox::currentIndexChanged, this, &FigureDialog::showPreview);
    for (const QCheckBox* box : {logX_, logY_, gray_})
        connect(box, &QCheckBox::clicked, this, &FigureDialog::showPreview);
    connect(&job_, &Job::failed, preview_, &QLabel::setText);
    choice_->setFocus();
    makeFigure();
}

PrintOptions FigureDialog::options() const {
    return {width_->currentIndex() + 1, logX_->isChecked(), logY_->isChecked()};
}

QString FigureDialog::format() const {
    return format_->currentData().toString();
}

QString FigureDialog::name() const {
    return choice_->currentText();
}

void FigureDialog::makeFigure() {
    figure_.reset();
    save_->setEnabled(false);
    preview_->setText(tr("Drawing…"));
    job_.start(
        [make = choices_[choice_->currentIndex()].make](Monitor&) { return std::make_shared<const Figure>(make()); },
        [this](const std::shared_ptr<const Figure>& created) {
            const auto* chart = get_if<CurveChart>(created.get());
            for (const auto& [box, axis] : {std::pair(logX_, &CurveChart::x), std::pair(logY_, &CurveChart::y)}) {
                box->setEnabled(chart != nullptr && canUseLogScale(*chart, axis));
                box->setChecked(box->isEnabled() && (chart->*axis).isLogarithmic);
            }
            preview_->setText(isEmpty(*created) ? tr("There is nothing to draw here yet.") : QString());
            figure_ = isEmpty(*created) ? nullptr : created;
            save_->setEnabled(figure_ != nullptr);
            showPreview();
        });
}

void FigureDialog::showPreview() {
    if (!figure_)
        return;
    job_.start(
        [figure = figure_, options = options(), ratio = devicePixelRatioF(), isGray = gray_->isChecked()](Monitor&) {
            QImage image = renderFigure(*figure, options, qRound(ratio * (options.columns == 1 ? 150 : 100)));
            image.setDevicePixelRatio(ratio);
            return isGray ? image.convertToFormat(QImage::Format_Grayscale8) : image;
        },
        [this](const QImage& image) { preview_->setPixmap(QPixmap::fromImage(image)); });
}

} // namespace facefactor
