// Prints the seconds that OpenCV takes to learn Eigenfaces or Fisherfaces, for subspaces.py:
// opencv_subspace_bench pca|lda FILE PIXELS IMAGES RANK. The file holds floats: each image's label, then its pixels.
#include "core/base/stopwatch.h"

#include <opencv2/core.hpp>

#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
    if (argc != 6)
        return 2;
    cv::Mat table(std::stoi(argv[4]), std::stoi(argv[3]) + 1, CV_32F);
    if (!std::ifstream(argv[2], std::ios::binary).read(table.ptr<char>(), table.dataend - table.datastart))
        return 1;
    cv::Mat labels;
    table.col(0).convertTo(labels, CV_32S);
    const cv::Mat samples = table.colRange(1, table.cols).clone();
    const int rank = std::stoi(argv[5]);
    const bool isLda = std::string(argv[1]) == "lda";

    const facefactor::Stopwatch stopwatch;
    const cv::PCA pca(samples, cv::noArray(), cv::PCA::DATA_AS_ROW, isLda ? samples.rows - rank - 1 : rank);
    const cv::Mat coordinates = pca.project(samples);
    if (isLda)
        cv::LDA(rank).compute(coordinates, labels);
    std::cout << stopwatch.getElapsedSeconds() << '\n';
}
