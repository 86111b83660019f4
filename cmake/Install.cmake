# The component "programs" is what users need; "library" is core/ as a CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
# One search path serves the build directory too. Room to rewrite it would make the loader search the working directory.
set_target_properties(facefactor facefactor-cli PROPERTIES INSTALL_RPATH $ORIGIN/../${gcc_runtime_directory}
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS facefactor facefactor-cli DESTINATION bin)
# A compiler may add its own directory to the search path, and that directory is only on this machine.
foreach(program facefactor facefactor-cli)
    install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/${program}\"
        NEW_RPATH $ORIGIN/../${gcc_runtime_directory})")
endforeach()
install(FILES resources/desktop/facefactor.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/desktop/facefactor.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES resources/icons/facefactor.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(DIRECTORY resources/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs examples/external DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/facefactor)

foreach(component programs library)
    install(FILES LICENSE DESTINATION share/doc/facefactor RENAME copyright COMPONENT ${component})
    install(FILES ${gcc_runtime_files} DESTINATION ${gcc_runtime_directory} COMPONENT ${component})
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/FaceFactor)
include(${CMAKE_CURRENT_LIST_DIR}/PublicHeaders.cmake)
set_target_properties(facefactor_estimators PROPERTIES EXPORT_NAME estimators)
set_target_properties(facefactor_core PROPERTIES EXPORT_NAME core)
set_target_properties(facefactor_io PROPERTIES EXPORT_NAME io)
# A program that links the library loads the same GCC libraries, unless its compiler is newer and so needs its own.
set(no_newer_compiler $<VERSION_LESS_EQUAL:$<CXX_COMPILER_VERSION>,${CMAKE_CXX_COMPILER_VERSION}>)
target_link_options(facefactor_estimators INTERFACE
    $<INSTALL_INTERFACE:$<${no_newer_compiler}:LINKER:-rpath=$<INSTALL_PREFIX>/${gcc_runtime_directory}>>)
get_target_property(resource_targets facefactor_io RESOURCE_TARGETS)
install(TARGETS facefactor_estimators facefactor_core facefactor_io ${resource_targets} EXPORT FaceFactorTargets
    OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/facefactor
    FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/facefactor)
install(EXPORT FaceFactorTargets NAMESPACE FaceFactor:: DESTINATION ${package_directory})
write_basic_package_version_file(FaceFactorConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/FaceFactorConfig.cmake cmake/Compiler.cmake cmake/CoreDependencies.cmake
    cmake/EstimatorDependencies.cmake ${PROJECT_BINARY_DIR}/FaceFactorConfigVersion.cmake
    DESTINATION ${package_directory})
