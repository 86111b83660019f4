// Prints the seconds that oneDNN, on its own threads, takes for some products in turn, for solvers.py:
// product_bench ROWS DEPTH COLUMNS ...
#include "core/base/stopwatch.h"
#include "core/linalg/onednn.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
    struct Product {
        long rows;
        long depth;
        long columns;
        std::vector<float> a = std::vector<float>(rows * depth, 0.5F);
        std::vector<float> b = std::vector<float>(depth * columns, 0.5F);
        std::vector<float> result = std::vector<float>(rows * columns);
    };
    std::vector<Product> products;
    for (int i = 1; i + 2 < argc; i += 3)
        products.push_back({std::stol(argv[i]), std::stol(argv[i + 1]), std::stol(argv[i + 2])});
    std::array<double, 101> rounds{};
    for (double& seconds : rounds) {
        const facefactor::Stopwatch stopwatch;
        for (auto& [rows, depth, columns, a, b, result] : products)
            facefactor::onednn::sgemm(false, false, rows, columns, depth, 1, a.data(), rows, b.data(), depth, 0,
                                      result.data(), rows);
        seconds = stopwatch.getElapsedSeconds();
    }
    std::ranges::sort(rounds);
    std::cout << rounds[rounds.size() / 2] << '\n';
}
