#pragma once

#include <QTimer>
#include <QWidget>

class QLabel;
class QSlider;
class QToolButton;

namespace facefactor {

/// A slider over a sequence of steps, with a play button and a position label.
class StepPlayer : public QWidget {
    Q_OBJECT

public:
    StepPlayer(const QString& sliderName, const QString& playName);

    /// Stops, and moves to the last step without emitting `moved`.
    void reset(int lastStep);
    void setText(const QString& text);
    void setStep(int step);
    [[nodiscard]] int step() const;
    [[nodiscard]] int lastStep() const;

signals:
    void moved(int step);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void setPlaying(bool isPlaying);
    void advance();

    QToolButton* play_;
    QSlider* slider_;
    QLabel* label_;
    QTimer timer_;
};

} // namespace facefactor
