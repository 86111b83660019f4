#pragma once

#include "core/estimators/decomposition/fit_result.h"
#include "ui/pages/bases/lazy_tile_view.h"

#include <memory>

namespace facefactor {

/// A grid of bases by descending stability, each above a bar of its score. It can be exported as a figure.
class ScoredBasisView : public LazyTileView {
    Q_OBJECT

public:
    explicit ScoredBasisView(const QString& name);

    /// `scores` has a value for each basis. A null `bases` clears the view.
    void setBases(std::shared_ptr<const BasisImages> bases, ImageSize size, const Vector& scores);
    [[nodiscard]] int basisAt(int row) const { return basisOfRow_[row]; }

private:
    void fitTiles();

    std::shared_ptr<const BasisImages> bases_;
    ImageSize size_{1, 1};
    Vector scores_;
    std::vector<int> basisOfRow_;
};

} // namespace facefactor
