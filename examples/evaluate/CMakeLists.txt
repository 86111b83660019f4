cmake_minimum_required(VERSION 4.4)
project(Evaluate LANGUAGES CXX)

find_package(FaceFactor 0.1 REQUIRED)
add_executable(evaluate main.cpp)
target_link_libraries(evaluate PRIVATE FaceFactor::io)
