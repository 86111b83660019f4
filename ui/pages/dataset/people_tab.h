#pragma once

#include "ui/models/people_model.h"

#include <QWidget>

class QLabel;

namespace facefactor {

/// Dataset statistics, and each person's mean face.
class PeopleTab : public QWidget {
    Q_OBJECT

public:
    explicit PeopleTab(const DatasetViewModel& viewModel);

signals:
    void personSelected(const facefactor::Indices& samples);

private:
    void showStatistics();

    const DatasetViewModel& viewModel_;
    PeopleModel model_;
    QLabel* people_;
    QLabel* images_;
    QLabel* perPerson_;
    QLabel* sizes_;
};

} // namespace facefactor
