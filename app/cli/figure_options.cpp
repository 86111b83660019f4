#include "app/cli/figure_options.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {

Options makePrintOptions() {
    return {{"columns", "Figures are as wide as 1 or 2 columns of a journal. Default: 1.", "N"},
            {"x-scale", "linear or log. Default: what suits the figure.", "SCALE"},
            {"y-scale", "The same for the other axis.", "SCALE"}};
}

Options makeFigureOptions() {
    return Options{{"format", "Of the figures: pdf, svg or png. Default: pdf.", "FORMAT"}} + makePrintOptions();
}

PrintOptions parsePrintOptions(const Arguments& arguments) {
    const auto isLogarithmic = [&](const char* option) {
        return arguments.getString(option).transform([&](const std::string& scale) {
            if (scale != "log" && scale != "linear")
                throw UsageError(std::format("'--{}' is '{}', but must be linear or log.", option, scale));
            return scale == "log";
        });
    };
    return {arguments.getInteger("columns", {1, 2}).value_or(1), isLogarithmic("x-scale"), isLogarithmic("y-scale")};
}

FigureWriter::FigureWriter(std::filesystem::path directory, const Arguments& arguments)
    : directory_(std::move(directory)), options_(parsePrintOptions(arguments)),
      format_(toLowerAscii(arguments.getString("format").value_or("pdf"))), isForced_(arguments.isSet("force")) {
    if (!std::ranges::contains(figureFormats, format_))
        throw UsageError(std::format("'--format' is '{}', but must be pdf, svg or png.", format_));
}

Strings FigureWriter::write(const std::vector<NamedFigure>& figures, const QStringList& provenance) const {
    Strings paths;
    for (const NamedFigure& named : figures) {
        paths.push_back((directory_ / (named.name + "." + format_)).string());
        if (!isForced_)
            checkReplaceable(paths.back(), figureFiles);
    }
    std::filesystem::create_directories(directory_);
    for (std::size_t i = 0; i < figures.size(); ++i)
        exportFigure(figures[i].figure, options_, provenance, paths[i]);
    return paths;
}

} // namespace facefactor::cli
