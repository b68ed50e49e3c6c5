find_package(GTest REQUIRED)
include(GoogleTest)
find_library(RapidCheck_LIBRARY rapidcheck REQUIRED)

# tests/unit/<layer>/ becomes the program <layer>_test.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(layer ${entries})
  if(TARGET longshore_${layer})
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
    add_executable(${layer}_test ${sources})
    set_target_properties(${layer}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${layer}_test PRIVATE longshore_${layer} GTest::gtest_main ${RapidCheck_LIBRARY})
    target_compile_options(${layer}_test PRIVATE -O0)  # optimising them takes longer than running them
    target_compile_definitions(${layer}_test PRIVATE LONGSHORE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    gtest_discover_tests(${layer}_test TEST_PREFIX ${layer}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  endif()
endforeach()
