#pragma once

#include "core/biometrics/face_identifier.h"
#include "ui/models/table_model.h"

namespace facefactor {

/// The candidate list for one probe, in descending order of score.
class RankingModel : public TableModel {
    Q_OBJECT

public:
    enum Column { Rank, Person, Score };
    /// The score, mapped linearly from [lowest, highest] to [0, `maxBarLength`].
    static constexpr int barLengthRole = Qt::UserRole;

    using TableModel::TableModel;

    void setRanking(std::shared_ptr<const Model> model, std::vector<Candidate> candidates, float maxBarLength = 1);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    [[nodiscard]] std::size_t tableRowCount() const override { return candidates_.size(); }
    [[nodiscard]] QStringList columnTitles() const override { return {tr("Place"), tr("Nearest people"), tr("Score")}; }

    std::shared_ptr<const Model> model_;
    std::vector<Candidate> candidates_;
    float maxBarLength_ = 1;
};

} // namespace facefactor
