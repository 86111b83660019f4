#include "core/io/experiments/edit_tables.h"

namespace facefactor {

Edits parseEditTables(TomlTable& dataset) {
    Edits edits;
    for (TomlTable& table : dataset.readTables("edit")) {
        const auto readFlag = [&](const char* key) {
            return table.readString(key) ? std::optional(table.readBool(key)) : std::nullopt;
        };
        const auto images = table.readList("images");
        const SampleEdit edit{.isExcluded = readFlag("exclude"),
                              .person = table.readString("person"),
                              .weight = table.readReal("weight", {0, maxSampleWeight}).transform([](double weight) {
                                  return static_cast<float>(weight);
                              }),
                              .isDistinct = readFlag("not-duplicate")};
        table.rejectUnknownKeys();
        if (!images || edit == SampleEdit{})
            table.throwError("An edit needs a list of 'images', and one of exclude, person, weight and not-duplicate.");
        if (edit.weight == 0.0F)
            table.throwError("'weight' is 0, but must be above 0. To leave the images out, write exclude = true.");
        for (const std::string& name : images.value_or(Strings{}))
            edits[name] = mergeEdits(edits[name], edit);
    }
    return edits;
}

} // namespace facefactor
