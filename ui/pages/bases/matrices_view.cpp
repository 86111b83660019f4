#include "ui/pages/bases/matrices_view.h"

#include "core/report/inspection/run_faces.h"
#include "ui/pages/bases/basis_rendering.h"
#include "ui/plots/person_heat_map.h"
#include "ui/style/images.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>

namespace facefactor {

MatricesView::MatricesView()
    : message_(makeHintLabel()), choice_(new QComboBox), explanation_(makeHintLabel()), cell_(makePlainLabel()),
      rowFace_(new ScaledImageView(tr("Face of the row"))), columnFace_(new ScaledImageView(tr("Face of the column"))),
      map_(new PersonHeatMap) {
    message_->setAlignment(Qt::AlignCenter);
    choice_->setAccessibleName(tr("Matrix"));
    choice_->setToolTip(tr("The matrices that this method built from the training images."));
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    cell_->setAlignment(Qt::AlignHCenter | Qt::AlignTop);

    auto* faces = new QHBoxLayout;
    for (ScaledImageView* face : {rowFace_, columnFace_}) {
        face->setFixedHeight(130);
        faces->addWidget(face);
    }
    auto* side = new QWidget;
    side->setFixedWidth(230);
    auto* column = makeColumnLayout(side, choice_, explanation_, faces, Stretched{cell_});
    column->setContentsMargins({});
    auto* content = new QWidget;
    auto* layout = makeRowLayout(content, Stretched{map_}, side);
    layout->setSpacing(12);
    addWidget(message_);
    addWidget(content);

    connect(choice_, &QComboBox::currentIndexChanged, this, &MatricesView::showMatrix);
    connect(map_, &PersonHeatMap::cellHovered, this, &MatricesView::showCell);
}

void MatricesView::setRun(std::shared_ptr<const Run> run) {
    if (run && run == run_)
        return;
    run_ = std::move(run);
    const QSignalBlocker blocker(choice_);
    choice_->clear();
    if (run_) {
        for (const MatrixPreview& image : run_->model->pipeline.getFitResult().previews)
            choice_->addItem(QString::fromStdString(image.title));
    }
    if (!run_)
        message_->setText(tr("Kernel matrices and neighbour graphs appear when training ends."));
    else if (run_->splits.empty())
        message_->setText(
            tr("A model file holds no kernel matrix or neighbour graph. Train on a dataset to see them."));
    else
        message_->setText(tr("This run holds no kernel matrix or neighbour graph. Training a kernel or graph method, "
                             "such as GKBNNMF or GNMF, records one."));
    setCurrentIndex(choice_->count() > 0 ? 1 : 0);
    if (isVisible())
        showMatrix();
}

void MatricesView::showEvent(QShowEvent* /*event*/) {
    showMatrix();
}

void MatricesView::showMatrix() {
    if (choice_->count() == 0)
        return;
    QStringList people;
    for (const int image : matrix().samples)
        people << QString::fromStdString(getGalleryPersonName(*run_->model, image));
    map_->setMatrix(matrix().values, people);
    explanation_->setText(tr("A row and a column for each of %1 training images, ordered by person. Blocks along the "
                             "diagonal join the images of one person.\n\nPoint at a cell to see its two faces. The "
                             "wheel zooms, dragging moves and a double click shows all.")
                              .arg(people.size()));
    showCell(0, people.size() > 1 ? 1 : 0);
}

void MatricesView::showCell(int row, int column) {
    const GalleryImage& first = run_->model->gallery.getImages()[matrix().samples[row]];
    const GalleryImage& second = run_->model->gallery.getImages()[matrix().samples[column]];
    rowFace_->setImage(toQImage(first.thumbnail));
    columnFace_->setImage(toQImage(second.thumbnail));
    cell_->setText(tr("%1 and %2\nValue: %3")
                       .arg(QString::fromStdString(first.name), QString::fromStdString(second.name),
                            QString::number(matrix().values(row, column), 'g', 3)));
}

const MatrixPreview& MatricesView::matrix() const {
    return run_->model->pipeline.getFitResult().previews[choice_->currentIndex()];
}

} // namespace facefactor
