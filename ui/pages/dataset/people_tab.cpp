#include "ui/pages/dataset/people_tab.h"

#include "core/io/files/qt_text.h"
#include "ui/plots/figure_provider.h"
#include "ui/style/face_pixmap.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QFormLayout>
#include <QListView>

namespace facefactor {
namespace {

QString formatImagesPerPerson(const DatasetOverview& overview) {
    std::vector<std::size_t> counts;
    counts.reserve(overview.people.size());
    for (const auto& person : overview.people)
        counts.push_back(person.samples.size());
    if (counts.empty())
        return QStringLiteral("–");
    std::ranges::sort(counts);
    if (counts.front() == counts.back())
        return PeopleTab::tr("%L1 each").arg(counts.front());
    const double median = static_cast<double>(counts[(counts.size() - 1) / 2] + counts[counts.size() / 2]) / 2;
    return PeopleTab::tr("%L1 to %L2, median %L3").arg(counts.front()).arg(counts.back()).arg(median);
}

QString formatImageSizes(const DatasetOverview& overview) {
    constexpr qsizetype maxListedCount = 6;
    QStringList sizes;
    for (const auto& [size, images] : overview.sizes) {
        if (sizes.size() == maxListedCount)
            return PeopleTab::tr("%1 and %L2 more")
                .arg(sizes.join(", "))
                .arg(std::ssize(overview.sizes) - maxListedCount);
        sizes << QStringLiteral("%1 (%2)").arg(formatImageSize(size),
                                               toQString(formatCount(images, "image", "images")));
    }
    return sizes.join(", ");
}

} // namespace

PeopleTab::PeopleTab(const DatasetViewModel& viewModel)
    : viewModel_(viewModel), model_(viewModel), people_(makePlainLabel()), images_(makePlainLabel()),
      perPerson_(makePlainLabel()), sizes_(makePlainLabel()) {
    perPerson_->setObjectName("imagesPerPerson");
    sizes_->setObjectName("sizesFound");
    auto* statistics = new QFormLayout;
    statistics->setHorizontalSpacing(16);
    statistics->addRow(tr("People"), people_);
    statistics->addRow(tr("Images"), images_);
    statistics->addRow(tr("Images per person"), perPerson_);
    statistics->addRow(tr("Sizes found"), sizes_);

    auto* faces = new QListView;
    faces->setObjectName("meanFaces");
    faces->setAccessibleName(tr("Mean faces"));
    faces->setViewMode(QListView::IconMode);
    faces->setMovement(QListView::Static);
    faces->setResizeMode(QListView::Adjust);
    faces->setUniformItemSizes(true);
    faces->setLayoutMode(QListView::Batched);
    faces->setSpacing(2);
    faces->setModel(&model_);

    makeColumnLayout(this, statistics, Stretched{faces},
                     makeHintLabel(tr("Each person's mean face. Click one to see that person's images.")));

    for (const auto signal : {&QListView::clicked, &QListView::activated})
        connect(faces, signal, this,
                [this](const QModelIndex& index) { emit personSelected(model_.samplesAt(index.row())); });
    new FigureProvider(faces, [this] {
        ImageBlock block;
        for (int row = 0; row < std::min(model_.rowCount(), 60); ++row)
            block.images.push_back(model_.index(row).data(Qt::DecorationRole).value<QPixmap>().toImage());
        return FigureProvider::makeConstantFactory(ImageSheet{.blocks = {block}});
    });
    connect(&viewModel, &DatasetViewModel::overviewChanged, this, &PeopleTab::showStatistics);
}

void PeopleTab::showStatistics() {
    const Dataset& dataset = *viewModel_.dataset();
    const DatasetOverview& overview = viewModel_.overview();
    people_->setText(dataset.people.empty() ? tr("None. Bases can be learned, but recognition needs labels.")
                                            : locale().toString(qsizetype{std::ssize(dataset.people)}));
    images_->setText(tr("%L1, of which %L2 excluded and %L3 without a label")
                         .arg(dataset.samples.size())
                         .arg(overview.excludedCount)
                         .arg(overview.unlabeledCount));
    perPerson_->setText(formatImagesPerPerson(overview));
    sizes_->setText(formatImageSizes(overview));
}

} // namespace facefactor
