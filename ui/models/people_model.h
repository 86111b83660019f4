#pragma once

#include "ui/models/dataset_view_model.h"

#include <QAbstractListModel>
#include <QSize>

namespace facefactor {

/// One row per person, with the name, image count and mean face.
class PeopleModel : public QAbstractListModel {
    Q_OBJECT

public:
    static constexpr QSize faceSize{88, 104};

    explicit PeopleModel(const DatasetViewModel& viewModel, QObject* parent = nullptr);

    [[nodiscard]] const Indices& samplesAt(int row) const { return people_[row].samples; }
    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    std::vector<PersonOverview> people_;
};

} // namespace facefactor
