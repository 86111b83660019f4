#pragma once

#include <QWidget>

class QLabel;

namespace facefactor {

class BasisPane;
class ScaledImageView;
class LazyTileView;

/// One enlarged basis, with its scores and the training faces that have the largest coefficients for it.
class BasisDetail : public QWidget {
    Q_OBJECT

public:
    BasisDetail();

    /// Shows the selected basis of `pane`, or a placeholder if there is none.
    void showSelectedBasis(const BasisPane& pane);

private:
    QLabel* placeholder_;
    QWidget* content_;
    QLabel* title_;
    ScaledImageView* image_;
    QLabel* scores_;
    QLabel* topFacesTitle_;
    LazyTileView* topFaces_;
};

} // namespace facefactor
