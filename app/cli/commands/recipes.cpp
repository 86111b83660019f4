#include "app/cli/command.h"

#include "core/base/registry.h"
#include "core/io/experiments/recipes.h"
#include "core/io/files/qt_text.h"

#include <QJsonArray>
#include <QJsonObject>

#include <format>

namespace facefactor::cli {
namespace {

QJsonObject recipeToJson(const Recipe& recipe) {
    return {{"id", toQString(recipe.id)},
            {"title", toQString(recipe.file.experiment.title)},
            {"dataset", toQString(recipe.file.datasetHint)},
            {"toml", toQString(toToml(recipe.file, {}))}};
}

CommandOutput runRecipes(const Arguments& arguments, ConsoleMonitor& /*progress*/) {
    if (!arguments.getOperands().isEmpty()) {
        const Recipe& recipe = findById(getRecipes(), arguments.getOperands().constFirst().toStdString(), "recipe", "");
        return {QJsonDocument(recipeToJson(recipe)), toToml(recipe.file, {})};
    }
    QJsonArray list;
    std::string text;
    for (const Recipe& recipe : getRecipes()) {
        list.append(recipeToJson(recipe));
        text += std::format("{:<27}{}\n", recipe.id, recipe.file.experiment.title);
    }
    return {QJsonDocument(list), text + "\nTo run one: facefactor-cli run :ID --dataset DATASET -o FOLDER\n"};
}

} // namespace

Command makeRecipesCommand() {
    return {"recipes",
            "List the papers' experiments, or print one as an experiment file.",
            {"[ID]"},
            {},
            "gkbnnmf-table3 > mine.toml",
            runRecipes};
}

} // namespace facefactor::cli
