#include "ui/models/people_model.h"

#include "core/io/files/qt_text.h"
#include "ui/style/face_pixmap.h"
#include "ui/style/images.h"
#include "ui/style/plain_tool_tip.h"

#include <QFontMetrics>
#include <QGuiApplication>

namespace facefactor {

PeopleModel::PeopleModel(const DatasetViewModel& viewModel, QObject* parent) : QAbstractListModel(parent) {
    connect(&viewModel, &DatasetViewModel::overviewChanged, this, [this, &viewModel] {
        beginResetModel();
        people_ = viewModel.overview().people;
        endResetModel();
    });
}

int PeopleModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(people_.size());
}

QVariant PeopleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const PersonOverview& person = people_[index.row()];
    const QString caption = toQString(person.name + '\n' + formatCount(std::ssize(person.samples), "image", "images"));
    switch (role) {
    case Qt::DisplayRole:
        return caption;
    case Qt::DecorationRole:
        return makeFacePixmap(toQImage(person.meanFace), faceSize, qGuiApp->devicePixelRatio());
    case Qt::ToolTipRole:
        return makePlainToolTip(caption);
    case Qt::SizeHintRole:
        return faceSize + QSize(16, 3 * QFontMetrics(QGuiApplication::font()).height());
    default:
        return {};
    }
}

} // namespace facefactor
