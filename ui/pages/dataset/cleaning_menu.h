#pragma once

#include <QMenu>

#include <optional>
#include <string>
#include <vector>

namespace facefactor {

class Document;

/// The edits that apply to the whole open dataset, and its export as a list.
class CleaningMenu : public QMenu {
    Q_OBJECT

public:
    CleaningMenu(Document& document, QWidget* parent);

signals:
    /// Duplicates were excluded that had another person than these samples, which remain.
    void conflictsFound(const std::vector<int>& samples);

private:
    void excludeDuplicates();
    void askForCrop();
    /// Reads the dataset again; `crop` is as ReadOptions::crop.
    void setCrop(const std::optional<std::string>& crop);
    void exportList();

    Document& document_;
};

} // namespace facefactor
