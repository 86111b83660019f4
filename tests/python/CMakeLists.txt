# Every file NAME_test.py is the CTest test python.NAME, run by pytest on the package in the build directory.
file(GLOB files CONFIGURE_DEPENDS *_test.py)
foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/(.*)_test.py$" "\\1" name ${file})
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(python.${name} PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TIMEOUT 600
        ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/app/python/package;PYTHONDONTWRITEBYTECODE=1")
endforeach()
