#include "core/report/charts/scales.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

std::vector<double> collectAxisValues(const CurveChart& chart, ChartAxis CurveChart::* axis) {
    std::vector<double> values;
    for (const Curve& curve : chart.curves)
        values.append_range(axis == &CurveChart::x ? curve.x : curve.y);
    return values;
}

/// "1e-5" rather than "1e-05".
std::string formatTickLabel(double value) {
    std::string text = std::format("{:g}", value);
    if (const auto exponentIndex = text.find('e'); exponentIndex != std::string::npos)
        text = std::format("{}e{}", text.substr(0, exponentIndex), std::stoi(text.substr(exponentIndex + 1)));
    return text;
}

std::map<double, std::string> computeLogTicks(double low, double high) {
    const double decades = std::log10(high / low);
    std::map<double, std::string> ticks;
    if (decades < 0.8) {
        for (const auto& [value, text] : computeTicks({}, {0.97 * low, 1.03 * high}, 6))
            ticks[std::log10(value)] = text;
        return ticks;
    }
    const int step = 1 + static_cast<int>(decades) / 8;
    for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high) + 1; power += step) {
        for (const int digit : decades > 2.5 ? std::vector{1} : std::vector{1, 2, 5})
            ticks[power + std::log10(digit)] = formatTickLabel(digit * std::pow(10.0, power));
    }
    return ticks;
}

void applyLogScale(CurveChart& chart, ChartAxis CurveChart::* member) {
    std::vector<double> values = collectAxisValues(chart, member);
    const bool hasZero = std::erase(values, 0.0) > 0;
    const auto [low, high] = std::ranges::minmax(values);
    const double floor = std::log10(low) - std::max(std::log10(high / low) / 6, hasZero ? 1.0 : 0.1);
    ChartAxis& axis = chart.*member;
    axis.ticks = computeLogTicks(low, high);
    if (hasZero) {
        std::erase_if(axis.ticks, [&](const auto& tick) { return tick.first < std::log10(low) - 0.35; });
        axis.ticks[floor] = "0";
    }
    axis.inverseTransform = [floor](double position) { return position <= floor ? 0 : std::pow(10.0, position); };
    axis.upperLimit = std::log10(axis.upperLimit);
    const auto convertToLog = [floor](std::vector<double>& numbers) {
        for (double& number : numbers)
            number = number > 0 ? std::max(std::log10(number), floor) : floor;
    };
    for (Curve& curve : chart.curves) {
        if (member == &CurveChart::x) {
            convertToLog(curve.x);
            continue;
        }
        // Error bars are asymmetric on a log scale, so they become intervals.
        for (const auto& [y, error] : std::views::zip(curve.y, curve.errors)) {
            curve.low.push_back(y - error);
            curve.high.push_back(y + error);
        }
        curve.errors.clear();
        for (auto* numbers : {&curve.y, &curve.low, &curve.high})
            convertToLog(*numbers);
    }
}

} // namespace

bool canUseLogScale(const CurveChart& chart, ChartAxis CurveChart::* axis) {
    const std::vector<double> values = collectAxisValues(chart, axis);
    return std::ranges::all_of(chart.curves, [](const Curve& curve) { return curve.barWidth == 0; }) &&
           (chart.*axis).ticks.empty() && !values.empty() && std::ranges::min(values) >= 0 &&
           std::ranges::max(values) > 0;
}

CurveChart applyAxisScales(CurveChart chart) {
    for (const auto axis : {&CurveChart::x, &CurveChart::y}) {
        if (std::exchange((chart.*axis).isLogarithmic, false) && canUseLogScale(chart, axis))
            applyLogScale(chart, axis);
    }
    return chart;
}

Bounds computeAxisRange(const CurveChart& chart, ChartAxis CurveChart::* axis) {
    const ChartAxis& axisSpec = chart.*axis;
    if (axisSpec.hasCategories())
        return {axisSpec.ticks.begin()->first - 0.5, axisSpec.ticks.rbegin()->first + 0.5};
    std::vector<double> values = collectAxisValues(chart, axis);
    if (values.empty())
        return {0, 1};
    const double lowerLimit = std::ranges::min(values) >= 0 && !axisSpec.inverseTransform ? 0 : -unbounded;
    for (const Curve& curve : chart.curves | std::views::take(axis == &CurveChart::y ? chart.curves.size() : 0)) {
        values.append_range(curve.low);
        values.append_range(curve.high);
        if (curve.barWidth > 0)
            values.push_back(0);
        for (const auto& [y, error] : std::views::zip(curve.y, curve.errors))
            values.insert(values.end(), {y - error, y + error});
    }
    if (axisSpec.showsFullRange && !axisSpec.inverseTransform)
        values = {0, axisSpec.upperLimit};
    auto [low, high] = std::ranges::minmax(values);
    if (high - low <= 1e-9 * std::abs(high)) {
        const double padding = axisSpec.hasIntegerTicks || high == 0 ? 1 : std::abs(high) / 20;
        low -= padding;
        high += padding;
    }
    low = std::max(low, lowerLimit);
    high = std::min(high, axisSpec.upperLimit);
    return {low - (high - low) / 30, high + (high - low) / 30};
}

std::map<double, std::string> computeTicks(const ChartAxis& axis, Bounds range, int count) {
    std::map<double, std::string> ticks = axis.ticks;
    if (ticks.empty()) {
        const double rawStep = std::max((range.maximum - range.minimum) / count, axis.hasIntegerTicks ? 1.0 : 1e-30);
        const double power = std::pow(10.0, std::floor(std::log10(rawStep)));
        const double step = power * (rawStep > 5 * power ? 10 : rawStep > 2 * power ? 5 : rawStep > power ? 2 : 1);
        for (int tick = 0; tick <= count + 1; ++tick) {
            const double position = (std::floor(range.minimum / step) + tick) * step;
            ticks[position] = formatTickLabel(position + 0.0);
        }
    }
    std::erase_if(ticks, [&](const auto& tick) { return tick.first < range.minimum || tick.first > range.maximum; });
    return ticks;
}

Strings abbreviateNames(Strings names, std::size_t maxLength) {
    std::vector<Strings> parts;
    parts.reserve(names.size());
    for (const std::string& name : names)
        parts.push_back(splitText(name, ','));
    for (auto [name, nameParts] : std::views::zip(names, parts)) {
        const auto hasSamePrefix = [&](const Strings& other) {
            return !other.empty() && other.front() == nameParts.front();
        };
        if (name.size() <= maxLength || std::ranges::count_if(parts, hasSamePrefix) < 2)
            continue;
        Strings kept{nameParts.front(), "…"};
        std::ranges::copy_if(nameParts, std::back_inserter(kept), [&](const std::string& part) {
            return std::ranges::any_of(parts, [&](const Strings& other) {
                return hasSamePrefix(other) && !std::ranges::contains(other, part);
            });
        });
        if (kept.size() <= nameParts.size())
            name = joinText(kept, ", ");
    }
    return names;
}

} // namespace facefactor
