#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace facefactor {

class Document;
class ErrorLabel;

/// Shows the current model and its estimated TPIR, with buttons to train, open and save a model.
class ModelBar : public QWidget {
    Q_OBJECT

public:
    explicit ModelBar(Document& document);

    void refresh();

signals:
    void openRequested();
    void saveRequested();

private:
    Document& document_;
    QComboBox* model_;
    QLabel* summary_;
    ErrorLabel* unenrolled_;
    QPushButton* train_;
    QPushButton* retrain_;
    QPushButton* save_;
};

} // namespace facefactor
