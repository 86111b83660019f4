#pragma once

#include "core/io/dataset_reader.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QLabel;
class QMenu;
class QPushButton;

namespace facefactor {

/// Shows the ReadOptions that the dataset reader inferred, and requests a reload when the user changes one.
class ReadOptionsBar : public QWidget {
    Q_OBJECT

public:
    ReadOptionsBar();

    void setLoaded(const LoadedDataset& loaded);

signals:
    void optionsChanged(const facefactor::ReadOptions& options);

private:
    struct OptionField {
        QLabel* label;
        QComboBox* box;
    };

    /// The callback writes the combo box's value into the options, and returns false if the value is malformed.
    OptionField addOptionField(const QString& name, const QString& label, const QString& help, bool isEditable,
                               std::function<bool(const QComboBox&, ReadOptions&)> applyValue);
    void requestOptions(ReadOptions options);
    void listFileActions();
    /// `askForPath` returns an empty string if the user cancels.
    void addFileActions(const QString& title, std::optional<std::filesystem::path> ReadOptions::* member,
                        const std::function<QString()>& askForPath);
    void showOption(const OptionField& option, const std::optional<std::string>& used, Strings choices);
    bool readSize(const QComboBox& box, std::optional<ImageSize>& size);

    QGridLayout* layout_;
    QLabel* errorLabel_;
    QPushButton* confirmLabels_;
    QPushButton* files_;
    QMenu* fileMenu_;
    OptionField namePattern_{};
    OptionField attributePattern_{};
    OptionField nameEncoding_{};
    OptionField dataVariable_{};
    OptionField labelVariable_{};
    OptionField unlabeled_{};
    OptionField sampleKind_{};
    OptionField sampleAxis_{};
    OptionField divisor_{};
    OptionField imageSize_{};
    OptionField orientation_{};
    OptionField workingSize_{};
    int shownCount_ = 0;
    ReadOptions used_;
    bool isList_ = false;
    bool hasUnconfirmedLabels_ = false;
    /// One Enter key press can emit several signals, which must cause only one request.
    bool isRequesting_ = false;
};

} // namespace facefactor
