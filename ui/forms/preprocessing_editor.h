#pragma once

#include "core/pipeline/preprocessing/step.h"

#include <QWidget>

class QToolButton;
class QVBoxLayout;

namespace facefactor {

class ParameterForm;

/// Editor for the preprocessing steps and their parameters. It shows the preset's steps until the user edits them.
class PreprocessingEditor : public QWidget {
    Q_OBJECT

public:
    explicit PreprocessingEditor(QWidget* parent = nullptr);

    void setDefaultSteps(const Strings& steps);
    /// Inserts or removes a leading "detect" step, in both the default and an edited list.
    void setDetectionEnabled(bool isDetectionEnabled);
    [[nodiscard]] bool isEdited() const { return isEdited_; }
    /// The displayed steps; nullopt while they are the preset's, unedited and without added detection.
    [[nodiscard]] std::optional<Strings> steps() const;
    /// nullopt restores the preset's steps.
    void setSteps(const std::optional<Strings>& steps);

signals:
    void changed();

private:
    struct Card {
        const StepKind* kind;
        QWidget* frame;
        ParameterForm* form;
        QToolButton* up;
    };

    void showCards(const Strings& steps);
    void showDefault();
    void addDetection();
    void insertCard(std::size_t position, const StepKind& kind, const Settings& values);
    void removeCard(std::size_t position);
    [[nodiscard]] std::size_t findCardIndex(const QWidget* frame) const;
    void layOutCards();
    void markEdited();

    std::vector<Card> cards_;
    Strings defaultSteps_;
    bool isDetectionEnabled_ = false;
    bool isEdited_ = false;
    QVBoxLayout* cardLayout_;
    QToolButton* reset_;
};

} // namespace facefactor
