#pragma once

#include "core/report/figures/figure_export.h"
#include "ui/jobs/job.h"
#include "ui/plots/figure_provider.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;

namespace facefactor {

/// Selects a figure, its width, axis scales and format, with a print preview.
class FigureDialog : public QDialog {
    Q_OBJECT

public:
    struct Choice {
        QString name;
        FigureProvider::Factory make;
    };

    FigureDialog(std::vector<Choice> choices, QWidget* parent);

    /// Null while the figure is being built, or if it is empty.
    [[nodiscard]] const std::shared_ptr<const Figure>& figure() const { return figure_; }
    [[nodiscard]] PrintOptions options() const;
    /// The file extension without a dot, such as "pdf".
    [[nodiscard]] QString format() const;
    [[nodiscard]] QString name() const;

private:
    void makeFigure();
    void showPreview();

    std::vector<Choice> choices_;
    std::shared_ptr<const Figure> figure_;
    QComboBox* choice_;
    QComboBox* width_;
    QComboBox* format_;
    QCheckBox* logX_;
    QCheckBox* logY_;
    QCheckBox* gray_;
    QLabel* preview_;
    QPushButton* save_;
    Job job_{this};
};

} // namespace facefactor
