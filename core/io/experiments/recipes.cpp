#include "core/io/experiments/recipes.h"

#include "core/io/files/qt_text.h"

#include <QDir>

namespace facefactor {

const std::vector<Recipe>& getRecipes() {
    static const std::vector<Recipe> all = [] {
        std::vector<Recipe> found;
        for (const QFileInfo& entry : QDir(":/recipes").entryInfoList(QDir::Files, QDir::Name))
            found.push_back({entry.completeBaseName().toStdString(), readExperiment(toPath(entry.filePath()))});
        return found;
    }();
    return all;
}

} // namespace facefactor
